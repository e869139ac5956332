#pragma once

#include <cstdint>
#include <optional>

#include "demuxer.hpp"

namespace txs::io::video {

/// How a packet is found again.
struct PacketMark {
    /// Counted in the order stored.
    std::int64_t number = 0;
    /// Negative if it is not known.
    std::int64_t offset = -1;
    std::int64_t pts = AV_NOPTS_VALUE;
    std::int64_t dts = AV_NOPTS_VALUE;
};

/// The codec has met something that it cannot decode.
class BadPicture : public Error {
public:
    using Error::Error;
};

/// Decodes a stream onwards from any keyframe. Each picture is known by the packet that it came
/// from, since timestamps may be missing or repeated.
class Playhead {
public:
    /// It reads no further than `packets`. The stream outlives it.
    Playhead(const VideoInput& input, const AVStream& stream, std::int64_t packets);

    /// Faults in the packets before `trustedFrom` are passed over.
    void startAt(const PacketMark& key, std::int64_t trustedFrom = 0);
    /// In the order shown, with its packet's number as `pts`. Null after the last.
    Owned<AVFrame> next();
    /// The number of the packet that the codec gets next.
    [[nodiscard]] std::int64_t packetsRead() const { return number_; }

private:
    AVPacket* findBySeeking(const PacketMark& key);
    AVPacket* findByCounting(const PacketMark& key);
    void feed();
    void check(int status);

    const VideoInput& input_;
    int stream_;
    std::int64_t packets_;
    std::optional<Demuxer> demuxer_;
    Owned<AVCodecContext> codec_;
    std::optional<LogWatch> log_;
    /// Read, but not yet decoded.
    AVPacket* found_ = nullptr;
    std::int64_t number_ = 0;
    std::int64_t trustedFrom_ = 0;
    bool drained_ = false;
};

} // namespace txs::io::video
