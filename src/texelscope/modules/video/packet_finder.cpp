#include "packet_finder.hpp"

#include <algorithm>
#include <utility>

namespace txs::io::video {

void PacketFinder::goTo(const PacketMark& mark) {
    if (!demuxer_) {
        reopen();
    }
    // A seek reads a block of its own.
    constexpr std::int64_t nearBytes = 64 << 10;
    const bool readsOn = mark.number >= number_ && (seekFailed_ || mark.anchor.offset < 0 ||
                                                    mark.anchor.offset - offset_ < nearBytes);
    if (!readsOn && (mark.anchor.number == 0 || !seekTo(mark.anchor))) {
        seekFailed_ = seekFailed_ || mark.anchor.number > 0;
        reopen();
    }
    while (number_ < mark.number && next() != nullptr) {
    }
}

AVPacket* PacketFinder::next() {
    AVPacket* packet = found_ != nullptr ? std::exchange(found_, nullptr) : demuxer_->next(stream_);
    if (packet != nullptr) {
        offset_ = std::max(offset_, packet->pos);
        ++number_;
    }
    return packet;
}

void PacketFinder::reopen() {
    found_ = nullptr;
    number_ = offset_ = 0;
    demuxer_.emplace(input_, false).keepOnly(AVMEDIA_TYPE_VIDEO);
}

bool PacketFinder::seekTo(const PacketMark::Anchor& anchor) {
    // Until it is found, no packet has a known number.
    number_ = INT64_MAX;
    const bool byBytes = demuxer_->startsAnywhere();
    const std::int64_t stamp = anchor.dts != AV_NOPTS_VALUE ? anchor.dts : anchor.pts;
    // The bytes at an offset may start with the end of the packet before.
    if (byBytes ? !demuxer_->seekToByte(anchor.earlierOffset)
                : stamp == AV_NOPTS_VALUE || !demuxer_->seek(stream_, stamp)) {
        return false;
    }
    do {
        found_ = demuxer_->next(stream_);
    } while (found_ != nullptr && found_->pos < anchor.offset);
    // An edit list may show the same bytes at two times.
    if (found_ == nullptr || found_->pos != anchor.offset || found_->size != anchor.bytes ||
        (!byBytes && anchor.pts != AV_NOPTS_VALUE && found_->pts != anchor.pts)) {
        return false;
    }
    number_ = anchor.number;
    offset_ = anchor.offset;
    return true;
}

} // namespace txs::io::video
