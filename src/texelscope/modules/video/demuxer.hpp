#pragma once

#include <cstdint>
#include <exception>
#include <string>

#include "ffmpeg.hpp"

namespace txs::io::video {

/// One pass over the packets of a file. It reads through the input's callback alone, so a file
/// can make it open no other file and no URL.
class Demuxer {
public:
    /// With `examine`, it decodes a little to learn what the headers do not say.
    Demuxer(const VideoInput& input, bool examine);
    Demuxer(const Demuxer&) = delete;
    Demuxer& operator=(const Demuxer&) = delete;

    [[nodiscard]] AVFormatContext& container() const { return *container_; }
    /// Passes over every stream of another type.
    void keepOnly(AVMediaType type);

    /// Valid until the next call. Null at the end, or where it cannot go on.
    AVPacket* next();
    /// Of that stream.
    AVPacket* next(int stream);
    /// Why the last `next` could not go on, or empty at the end.
    [[nodiscard]] const std::string& damage() const { return damage_; }
    /// To that time or earlier, if the container's index is sound.
    bool seek(int stream, std::int64_t stamp);
    /// Whether reading can start at any byte, as in a stream with no index.
    [[nodiscard]] bool startsAnywhere() const;
    bool seekToByte(std::int64_t offset);

private:
    struct Close {
        void operator()(AVFormatContext* container) const { avformat_close_input(&container); }
    };

    static int readBytes(void* self, std::uint8_t* into, int most);
    static std::int64_t seekBytes(void* self, std::int64_t distance, int whence);
    void rethrowFailedRead() const;

    const VideoInput& input_;
    std::uint64_t offset_ = 0;
    std::exception_ptr failedRead_;
    Owned<AVIOContext> bytes_;
    std::unique_ptr<AVFormatContext, Close> container_;
    Owned<AVPacket> packet_ = own(av_packet_alloc());
    std::string damage_;
};

} // namespace txs::io::video
