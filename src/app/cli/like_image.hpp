#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cli/arguments.hpp"
#include "cpu/device.hpp"
#include "io/image/image_file.hpp"
#include "io/regions/region_file.hpp"

namespace txs::cli {

/// The one image that a command wants regions for, with its slice and its projection.
class LikeImage {
public:
    /// "-" is standard input. Throws FileError.
    LikeImage(std::string path, const Arguments& arguments);

    /// Of the whole stack, whatever is chosen of it.
    [[nodiscard]] const io::ImageInfo& info() const { return file_->originOf(0).file.info(); }
    /// For no frame in particular.
    [[nodiscard]] io::RegionTarget target() const { return {path_, file_->info().format.size()}; }

    using Visit = std::function<void(std::size_t frame, const io::RegionSet& regions)>;
    /// Reads each frame, for the regions that `measure` would give it.
    void forEachFrame(io::RegionSource& source, const Visit& visit);
    /// All of those as outlines, each tied to its frame if there are several.
    io::RegionSet outlines(io::RegionSource& source);

private:
    std::string path_;
    cpu::Device host_;
    std::unique_ptr<io::ImageFile> file_;
};

/// The image that --like names, if any.
io::RegionTarget likeTarget(const Arguments& arguments);

} // namespace txs::cli
