#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "bitstream.hpp"
#include "packet_finder.hpp"
#include "picture_watch.hpp"

namespace txs::io::video {

/// The codec has met something that it cannot decode.
class BadPicture : public Error {
public:
    using Error::Error;
};

/// Decodes a stream onwards from any keyframe, and gives no picture that was painted over, or
/// drawn from one that was. Each is known by the packet that it came from, since timestamps may be
/// missing or repeated.
class Playhead {
public:
    /// It reads no further than `packets`. The stream outlives it.
    Playhead(const VideoInput& input, const AVStream& stream, std::int64_t packets, int threads);

    /// Faults in the packets before `trustedFrom` are passed over.
    void startAt(const PacketMark& key, std::int64_t trustedFrom = 0);
    /// In the order shown, with its packet's number as `pts`. Null after the last.
    Owned<AVFrame> next();
    /// The number of the packet that the codec gets next.
    [[nodiscard]] std::int64_t packetsRead() const { return packets_.number(); }

    /// Puts bytes after the last packet's final slice. They change only a picture that is cut.
    void padLastPacket() { padsLast_ = true; }

private:
    void feed();
    void check(int status) const;
    /// Takes the watch's findings on the packets up to this one.
    void noteFlaws(std::int64_t last);
    void spoil(std::int64_t packet, const char* cause);
    /// False for a picture that is to be passed over. Throws BadPicture.
    bool vouchFor(const AVFrame& picture);

    const AVCodecParameters& parameters_;
    PacketFinder packets_;
    std::int64_t end_;
    bool allowsGaps_;
    bool padsLast_ = false;
    Ffv1Checksums checksums_;
    PictureWatch watch_;
    Owned<AVCodecContext> codec_;

    /// What is known since the last `startAt`.
    struct Run {
        std::int64_t start = 0;
        std::int64_t trustedFrom = 0;
        /// The container's time for that packet.
        std::int64_t trustedTime = AV_NOPTS_VALUE;
        bool drained = false;
        /// Packets that are under way.
        std::set<std::int64_t> keys{};
        /// Those that are stored after the first trusted one but shown before it.
        std::set<std::int64_t> leading{};
        /// A keyframe, not yet shown, that comes after lost pictures.
        std::optional<std::int64_t> keyAfterLoss{};
        /// The first packet whose picture is wrong.
        std::int64_t spoilt = INT64_MAX;
        const char* cause = "";
    } run_;
};

} // namespace txs::io::video
