#pragma once

#include <cstdint>
#include <exception>

#include "ffmpeg.hpp"

namespace txs::io::video {

/// Writes packets, in the order given, through the output's callback.
class Muxer {
public:
    explicit Muxer(const VideoOutput& output);
    Muxer(const Muxer&) = delete;
    Muxer& operator=(const Muxer&) = delete;

    [[nodiscard]] const AVOutputFormat& format() const { return *container_->oformat; }
    AVStream& addStream();
    /// Opens the encoder, and adds a stream for it.
    AVStream& addStream(AVCodecContext& encoder, AVDictionary** options = nullptr);

    void begin();
    /// Its times are in `timeBase`.
    void write(AVPacket& packet, AVRational timeBase, const AVStream& stream);
    void finish();

private:
    struct Close {
        void operator()(AVFormatContext* container) const { avformat_free_context(container); }
    };
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    using Byte = const std::uint8_t;
#else
    using Byte = std::uint8_t;
#endif

    static int writeBytes(void* self, Byte* bytes, int count);
    static std::int64_t seekOutput(void* self, std::int64_t offset, int whence);
    void check(int status) const;

    const VideoOutput& output_;
    std::uint64_t offset_ = 0;
    std::exception_ptr failedWrite_;
    Owned<AVIOContext> bytes_;
    std::unique_ptr<AVFormatContext, Close> container_;
};

/// Throws Error, saying what to install, if this FFmpeg lacks it.
Owned<AVCodecContext> makeEncoder(const char* name);

/// Gives an encoder a frame, or null at the end, and hands over the packets that are ready.
void encode(AVCodecContext& encoder, const AVFrame* frame,
            const std::function<void(AVPacket&)>& take);

} // namespace txs::io::video
