#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/timeline.hpp"
#include "document/file_watch.hpp"
#include "engine/job/job.hpp"
#include "engine/picture/picture.hpp"
#include "engine/projection/projection.hpp"

namespace txs::viewer {

class Pyramid;

/// A decoded frame. Threads share it, so it never changes.
struct Frame : engine::Picture {
    Frame() = default;
    /// Of pixels that were not read from a file.
    Frame(Image own, io::ImageInfo about)
        : engine::Picture{{}, std::make_shared<io::ImageInfo>(std::move(about)), 0, own.view()},
          image(std::move(own)) {}

    /// It holds the pixels, unless the frame is large.
    Image image{};
    /// Set where it is, and so has `windows`.
    std::shared_ptr<const Pyramid> pyramid{};
    engine::Position position{};
    /// How it was read. Side B and the images that steps name are read likewise.
    std::shared_ptr<const io::ReadOptions> options = std::make_shared<io::ReadOptions>();
    /// Such as "Mean projection", for a picture that is no frame of a file.
    std::string derived{};
    /// Empty if it was not decoded.
    StageEvent decoding{};
    /// Of its file, just before that was opened.
    document::FileVersion version{};
    /// Set where the file, or all of them, has given way to projections, which `info` describes.
    std::optional<engine::ProjectionSpec> projection{};
    /// How many of the file's frames go into each of those.
    std::size_t projectedFrames = 1;

    [[nodiscard]] const ImageFormat& format() const { return pixels.format; }
    /// With the images that its steps name. Throws FileError.
    [[nodiscard]] FilterChain withImages(FilterChain chain) const;
    /// Whether it is held whole, or could be.
    [[nodiscard]] bool fitsInMemory() const;
    /// Why some work, such as "comparing", cannot be done on a large frame, and what to do.
    [[nodiscard]] std::string whyNot(std::string_view work) const;
    /// With no axis, all of the file's. With one, 0 unless the file names its axes.
    [[nodiscard]] std::size_t framesAlong(std::optional<engine::StackAxis> axis) const {
        return !axis                          ? info().frames
               : axis == engine::StackAxis::Z ? metadata().depth
                                              : metadata().timePoints;
    }
    [[nodiscard]] const std::vector<ChannelLabel>& labels() const { return metadata().channels; }
};

/// Reads frames of a list of inputs, keeping the last file open until it changes on disk.
class FrameReader {
public:
    /// The options' slice of frames holds only for projections, so that every frame can be seen.
    FrameReader(std::shared_ptr<const engine::InputList> inputs, io::ReadOptions options,
                std::optional<engine::ProjectionSpec> projection = {});

    /// Throws FileError.
    std::shared_ptr<const Frame> read(engine::Position position);
    /// From now on, a large frame is read whole if it is within the limit of pixels.
    void holdWhole() { holdsWhole_ = true; }

private:
    [[nodiscard]] bool isLarge(const io::ImageFile& file, std::size_t frame) const;
    void openInWindows(const std::shared_ptr<io::ImageFile>& file, std::size_t index,
                       Frame& frame) const;

    std::shared_ptr<const engine::InputList> inputs_;
    io::ReadOptions options_;
    std::optional<engine::ProjectionSpec> projection_;
    /// Only for projections.
    std::shared_ptr<device::Device> host_;
    bool holdsWhole_ = false;
    std::size_t storedFrames_ = 1;
    std::shared_ptr<io::ImageFile> file_;
    std::shared_ptr<const io::ImageInfo> info_;
    decltype(engine::Picture::earlier) earlier_;
    std::size_t openInput_ = 0;
    document::FileVersion openVersion_;
    std::weak_ptr<const Frame> latest_;
};

/// One frame on or back, across files and round the ends. `frames` is the length of the file that
/// `from` is in. A step back into another file lands on its first frame.
engine::Position stepped(engine::Position from, int direction, std::size_t frames,
                         std::size_t inputs);

} // namespace txs::viewer
