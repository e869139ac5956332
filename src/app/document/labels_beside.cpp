#include "document/labels_beside.hpp"

#include <algorithm>
#include <utility>

#include "document/paths.hpp"
#include "io/labels/label_files.hpp"
#include "io/paths.hpp"
#include "io/regions/format.hpp"

namespace txs::document {
namespace {

// Opening a folder must not take as long as reading it.
constexpr std::size_t mostImagesTried = 2000;
constexpr std::size_t mostFilesRead = 50;

bool holdsLabels(const std::string& file) {
    try {
        const io::RegionSet set = io::region_io::readAtAnySize(file, {});
        const std::string_view format = set.from.format != nullptr ? set.from.format->name : "";
        return format == "labelme" || (format == "yolo" && !set.regions.empty());
    } catch (const Error&) {
        return false;
    }
}

} // namespace

std::string labelsBeside(const std::string& folder, const engine::InputList& images) {
    constexpr std::string_view imagesPart = "/images/";
    const auto twinOf = [&](std::string path, std::size_t at) {
        return path.replace(at, imagesPart.size(), "/labels/");
    };
    const std::string root = joinPath(io::absolutePath(folder), "");
    std::size_t read = 0;
    for (std::size_t index = 0; index < images.size() && read < mostFilesRead;
         index += images.size() / mostImagesTried + 1) {
        const std::string image = io::absolutePath(images.path(index));
        const std::string bare = joinPath(folderOf(image), fileStem(image));
        std::vector<std::pair<std::string, std::string>> places{{bare + ".json", folder},
                                                                {bare + ".txt", folder}};
        if (const std::size_t at = bare.rfind(imagesPart); at != std::string::npos) {
            // The whole of "labels" may hold other splits, whose names are the same.
            std::string twin =
                twinOf(bare.substr(0, std::max(root.size(), at + imagesPart.size())), at);
            twin.pop_back();
            places.emplace_back(twinOf(bare, at) + ".txt", std::move(twin));
        }
        for (const auto& [file, home] : places) {
            if (pathExists(file)) {
                ++read;
                if (holdsLabels(file)) {
                    return home;
                }
            }
        }
    }
    return {};
}

} // namespace txs::document
