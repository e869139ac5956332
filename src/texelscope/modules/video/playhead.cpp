#include "playhead.hpp"

#include <algorithm>
#include <cstring>

namespace txs::io::video {
namespace {

/// The libraries advise against more.
constexpr int mostDecodingThreads = 16;

constexpr const char* partMissing = "part of a picture is missing";
constexpr const char* referenceMissing = "a picture that it is drawn from is missing";

} // namespace

Playhead::Playhead(const VideoInput& input, const AVStream& stream, std::int64_t packets,
                   int threads)
    : parameters_(*stream.codecpar), packets_(input, stream.index), end_(packets),
      allowsGaps_(h264TraitsOf(*stream.codecpar).allowsGaps) {
    const AVCodec* decoder = avcodec_find_decoder(stream.codecpar->codec_id);
    codec_ = own(avcodec_alloc_context3(decoder));
    require(avcodec_parameters_to_context(codec_.get(), stream.codecpar), "start the decoder");
    codec_->max_pixels = pixelAllowance(input.maxPixels);
    // Or else it would leave columns on the left that the stream asks to be cut off.
    codec_->flags |= AV_CODEC_FLAG_UNALIGNED;
    // By default a decoder paints over damage, which would make wrong figures.
    codec_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    if (decoder->id == AV_CODEC_ID_H264) {
        // This one would then stop at harmless faults too, as after a keyframe of an open group.
        codec_->err_recognition = AV_EF_CRCCHECK;
        codec_->thread_type = FF_THREAD_FRAME;
    }
    if (decoder->id == AV_CODEC_ID_MPEG4) {
        // With a thread for each picture, FFmpeg 5 aborts on a fault in one of the last.
        codec_->thread_type = FF_THREAD_SLICE;
    }
    watch_.attach(*codec_);
    // A thread often waits for another's picture, so one more keeps the cores busy.
    codec_->thread_count = threads > 1 ? std::min(threads + 1, mostDecodingThreads) : 1;
    require(avcodec_open2(codec_.get(), decoder, nullptr), "start the decoder");
}

void Playhead::startAt(const PacketMark& key, std::int64_t trustedFrom) {
    avcodec_flush_buffers(codec_.get());
    watch_.clear();
    run_ = {.start = key.number, .trustedFrom = trustedFrom};
    packets_.goTo(key);
}

Owned<AVFrame> Playhead::next() {
    Owned<AVFrame> picture = own(av_frame_alloc());
    for (;;) {
        const int status = avcodec_receive_frame(codec_.get(), picture.get());
        if (status == AVERROR_EOF) {
            return nullptr;
        }
        if (status == AVERROR(EAGAIN)) {
            feed();
            continue;
        }
        check(status);
        if (status >= 0 && vouchFor(*picture)) {
            return picture;
        }
    }
}

bool Playhead::vouchFor(const AVFrame& picture) {
    const std::int64_t packet = picture.pts;
    noteFlaws(packet);
    // With no concealment, H.264 flags every picture that has several slices.
    if ((picture.decode_error_flags != 0 && codec_->codec_id != AV_CODEC_ID_H264) ||
        (picture.flags & AV_FRAME_FLAG_CORRUPT) != 0) {
        if (packet < run_.trustedFrom || run_.leading.contains(packet)) {
            return false;
        }
        spoil(packet, partMissing);
    }
    // Only the pictures that a keyframe is stored ahead of can lean on what came before it.
    if (run_.keyAfterLoss && packet > *run_.keyAfterLoss) {
        spoil(packet, referenceMissing);
    } else if (run_.keyAfterLoss == packet) {
        run_.keyAfterLoss.reset();
    }
    // A picture may be drawn from any that was stored before it.
    if (packet >= run_.spoilt) {
        throw BadPicture(run_.cause);
    }
    return true;
}

void Playhead::noteFlaws(std::int64_t last) {
    for (const PictureWatch::Flaw& flaw : watch_.takeFlaws(last)) {
        if (flaw.packet < run_.trustedFrom || run_.leading.contains(flaw.packet)) {
            continue;
        }
        if (flaw.incomplete) {
            spoil(flaw.packet, partMissing);
        } else if (allowsGaps_ || flaw.packet == run_.start) {
            continue;
        } else if (run_.keys.contains(flaw.packet)) {
            run_.keyAfterLoss = flaw.packet;
        } else {
            spoil(flaw.packet, referenceMissing);
        }
    }
    run_.keys.erase(run_.keys.begin(), run_.keys.upper_bound(last));
}

void Playhead::spoil(std::int64_t packet, const char* cause) {
    if (packet >= run_.trustedFrom && packet < run_.spoilt) {
        run_.spoilt = packet;
        run_.cause = cause;
    }
}

void Playhead::feed() {
    const std::int64_t number = packets_.number();
    // The watch holds on to pictures, even to those that are never shown.
    noteFlaws(number - 2 * mostDecodingThreads);
    AVPacket* packet = number < end_ ? packets_.next() : nullptr;
    if (packet != nullptr) {
        const bool key = (packet->flags & AV_PKT_FLAG_KEY) != 0;
        if (key) {
            run_.keys.insert(number);
        }
        if (number == std::max(run_.start, run_.trustedFrom)) {
            run_.trustedTime = packet->pts;
        } else if (key || packet->pts >= run_.trustedTime) {
            run_.trustedTime = AV_NOPTS_VALUE;
        } else if (packet->pts != AV_NOPTS_VALUE) {
            run_.leading.insert(number);
        }
        if (codec_->codec_id == AV_CODEC_ID_FFV1 && !checksums_.holdFor(*packet)) {
            spoil(number, "a checksum fails");
        }
        if (holdsWipedSlice(parameters_, *packet)) {
            spoil(number, partMissing);
        }
        if (padsLast_ && number + 1 == end_ && endsInSlice(codec_->codec_id, *packet)) {
            constexpr int padding = 16;
            require(av_grow_packet(packet, padding), "decode this");
            std::memset(packet->data + packet->size - padding, 0xFF, padding);
        }
        packet->pts = packet->dts = number;
        // The index knows which pictures an edit list hides.
        packet->flags &= ~AV_PKT_FLAG_DISCARD;
    }
    run_.drained = packet == nullptr;
    check(avcodec_send_packet(codec_.get(), packet));
}

void Playhead::check(int status) const {
    if (status == AVERROR(ENOMEM)) {
        throw std::bad_alloc();
    }
    if (status < 0 && (packets_.number() > run_.trustedFrom || run_.drained)) {
        throw BadPicture(describeStatus(status));
    }
}

} // namespace txs::io::video
