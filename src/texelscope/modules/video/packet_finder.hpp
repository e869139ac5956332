#pragma once

#include <cstdint>
#include <optional>

#include "demuxer.hpp"

namespace txs::io::video {

/// How a packet is found again.
struct PacketMark {
    /// Counted in the order stored.
    std::int64_t number = 0;
    /// Of the latest packet, this or an earlier one, that is the first to start at its offset.
    struct Anchor {
        std::int64_t number = 0;
        /// Negative if there is none.
        std::int64_t offset = -1;
        std::int64_t pts = AV_NOPTS_VALUE;
        std::int64_t dts = AV_NOPTS_VALUE;
        int bytes = 0;
        /// That of the anchor before it, or 0.
        std::int64_t earlierOffset = 0;
    } anchor{};
};

/// Reads the packets of one stream onwards from any of them, and knows their numbers.
class PacketFinder {
public:
    PacketFinder(const VideoInput& input, int stream) : input_(input), stream_(stream) {}

    /// Going forwards never costs more than reading what lies between.
    void goTo(const PacketMark& mark);
    /// Valid until the next call. Null at the end.
    AVPacket* next();
    /// Of the packet that `next` gives.
    [[nodiscard]] std::int64_t number() const { return number_; }

private:
    void reopen();
    bool seekTo(const PacketMark::Anchor& anchor);

    const VideoInput& input_;
    int stream_;
    std::optional<Demuxer> demuxer_;
    /// Read, but not yet given.
    AVPacket* found_ = nullptr;
    std::int64_t number_ = 0;
    /// Where the latest packet lay.
    std::int64_t offset_ = 0;
    bool seekFailed_ = false;
};

} // namespace txs::io::video
