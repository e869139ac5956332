#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cli/arguments.hpp"
#include "core/thread_pool.hpp"
#include "io/image/image_file.hpp"
#include "io/regions/region_file.hpp"

namespace txs::cli {

/// The one image that a command wants regions for.
class LikeImage {
public:
    /// "-" is standard input. Throws FileError.
    LikeImage(std::string path, const Arguments& arguments);

    [[nodiscard]] const io::ImageInfo& info() const { return file_->info(); }
    /// For no frame in particular.
    [[nodiscard]] io::RegionTarget target() const { return {path_, info().format.size()}; }

    using Visit = std::function<void(std::size_t frame, const io::RegionSet& regions)>;
    /// Reads each frame, for the regions that `measure` would give it.
    void forEachFrame(io::RegionSource& source, ThreadPool& pool, const Visit& visit);

private:
    std::string path_;
    std::unique_ptr<io::ImageFile> file_;
};

} // namespace txs::cli
