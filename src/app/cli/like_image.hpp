#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cli/arguments.hpp"
#include "cpu/device.hpp"
#include "engine/picture/notices.hpp"
#include "engine/picture/previous.hpp"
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

    /// How many are chosen, and the number that one of those has in the whole stack.
    [[nodiscard]] std::size_t frames() const { return file_->info().frames; }
    [[nodiscard]] std::size_t numberOf(std::size_t frame) const {
        return file_->originOf(frame).frame;
    }

    /// The regions that `measure` would give that frame.
    std::shared_ptr<const io::RegionSet> regionsOn(std::size_t frame, io::RegionSource& source);
    /// Those of all its frames, for one file of that format. Of several, each keeps to its own.
    io::RegionSet outlines(io::RegionSource& source, const io::RegionFormat& format);
    /// It is read in windows.
    [[nodiscard]] bool isLarge() const;

private:
    std::string path_;
    cpu::Device host_;
    std::unique_ptr<io::ImageFile> file_;
    engine::Notices notices_;
    std::uint64_t mostPixels_ = 0;
    Image pixels_;
    std::function<engine::PreviousFrames()> makePrevious_;
    std::optional<engine::PreviousFrames> previous_;
};

/// The image that --like names, if any.
io::RegionTarget likeTarget(const Arguments& arguments);

} // namespace txs::cli
