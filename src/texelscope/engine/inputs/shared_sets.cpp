#include "engine/inputs/shared_sets.hpp"

#include <mutex>
#include <unordered_set>

#include "io/image/image_writer.hpp"
#include "io/paths.hpp"

namespace txs::engine {

std::function<bool(const std::string&)> isAmong(std::shared_ptr<const InputList> inputs) {
    struct Index {
        std::once_flag making;
        std::unordered_set<std::string> paths;
    };
    return
        [inputs = std::move(inputs), index = std::make_shared<Index>()](const std::string& path) {
            std::call_once(index->making, [&] {
                for (std::size_t input = 0; input < inputs->size(); ++input) {
                    // Only a TIFF is part of a set.
                    if (io::keepsMetadata(inputs->name(input))) {
                        index->paths.insert(io::absolutePath(inputs->path(input)));
                    }
                }
            });
            return index->paths.contains(io::absolutePath(path));
        };
}

} // namespace txs::engine
