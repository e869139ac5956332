#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/image.hpp"

// What the video module offers. It throws an Error that names no file, or what a callback threw.

namespace txs::io {

using VideoNotice = std::function<void(const std::string& cause)>;

struct VideoInput {
    std::uint64_t size = 0;
    /// Exactly `count` bytes, from any thread.
    std::function<void(std::uint64_t offset, std::size_t count, void* into)> read{};
    /// Throws if frames of this size are past a limit.
    std::function<void(Size size)> checkSize{};
    std::uint64_t maxPixels = 0;
    void (*turn)(ImageView stored, int orientation, MutableImageView into) = nullptr;
    VideoNotice notice{};
    bool orient = true;
    int threads = 1;
};

struct VideoFacts {
    /// Upright, and grey or RGB.
    ImageFormat format{};
    /// Of each frame, from the first.
    std::vector<double> seconds{};
    bool lossy = true;
    /// Why the frames end before they should, or empty.
    std::string breakage{};
};

/// A frame as its codec gives it, which is smaller than RGB and costs nothing to keep.
class VideoPicture {
public:
    virtual ~VideoPicture() = default;
    [[nodiscard]] virtual std::size_t bytes() const = 0;
    /// From any thread, while its source lives.
    virtual void toFrame(MutableImageView into) const = 0;
};

class VideoSource {
public:
    using Take = std::function<void(std::size_t frame, std::shared_ptr<const VideoPicture>)>;

    virtual ~VideoSource() = default;
    [[nodiscard]] virtual const VideoFacts& facts() const = 0;
    /// Hands over the frames that it decodes on the way to this one, and then that. One thread at
    /// a time calls it. The frame after the last that was asked for is the quickest.
    virtual void decodeTo(std::size_t frame, const Take& take) = 0;
};

struct VideoOutput {
    /// FFV1 in Matroska, or else H.264 in MP4.
    bool lossless = true;
    /// Grey or RGB, u8 or u16.
    ImageFormat format{};
    /// Of each frame, from the first, in order.
    std::vector<double> seconds{};
    /// Gives the clock, the shape of a pixel and the tags of the colours. It outlives the sink.
    const VideoSource* source = nullptr;
    struct Span {
        std::size_t first = 0;
        std::size_t last = 0;
    };
    /// The sound that goes with these frames of the source, both included, is kept.
    std::optional<Span> sound{};
    std::function<void(std::uint64_t offset, std::span<const std::byte> bytes)> write{};
    VideoNotice notice{};
    int threads = 1;
};

class VideoSink {
public:
    virtual ~VideoSink() = default;
    virtual void append(ImageView frame) = 0;
    virtual void finish() = 0;
};

struct VideoModule {
    std::unique_ptr<VideoSource> (*open)(VideoInput input);
    std::unique_ptr<VideoSink> (*create)(VideoOutput output);
};

} // namespace txs::io
