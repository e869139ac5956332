#include "playhead.hpp"

#include <algorithm>
#include <utility>

namespace txs::io::video {
namespace {

/// The libraries advise against more.
constexpr int mostDecodingThreads = 16;

} // namespace

Playhead::Playhead(const VideoInput& input, const AVStream& stream, std::int64_t packets)
    : input_(input), stream_(stream.index), packets_(packets) {
    const AVCodec* decoder = avcodec_find_decoder(stream.codecpar->codec_id);
    codec_ = own(avcodec_alloc_context3(decoder));
    require(avcodec_parameters_to_context(codec_.get(), stream.codecpar), "start the decoder");
    codec_->max_pixels = pixelAllowance(input.maxPixels);
    // By default a decoder paints over damage, which would make wrong figures.
    codec_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    log_.emplace(codec_.get());
    if (decoder->id == AV_CODEC_ID_H264) {
        // This one would then stop at harmless faults too, as after a keyframe of an open group.
        codec_->err_recognition = AV_EF_CRCCHECK;
        codec_->thread_type = FF_THREAD_FRAME;
        log_->watchConcealment(*codec_);
    }
    // A thread often waits for another's picture, so one more keeps the cores busy.
    codec_->thread_count = input.threads > 1 ? std::min(input.threads + 1, mostDecodingThreads) : 1;
    if (decoder->id == AV_CODEC_ID_FFV1) {
        // It only logs a wrong checksum. With one frame in hand at a time, that names the frame.
        codec_->thread_type = FF_THREAD_SLICE;
    }
    require(avcodec_open2(codec_.get(), decoder, nullptr), "start the decoder");
}

void Playhead::startAt(const PacketMark& key, std::int64_t trustedFrom) {
    avcodec_flush_buffers(codec_.get());
    log_->forgetConcealed();
    found_ = key.number > 0 ? findBySeeking(key) : nullptr;
    if (found_ == nullptr) {
        found_ = findByCounting(key);
    }
    number_ = key.number;
    drained_ = false;
    trustedFrom_ = trustedFrom;
}

AVPacket* Playhead::findBySeeking(const PacketMark& key) {
    const std::int64_t stamp = key.dts != AV_NOPTS_VALUE ? key.dts : key.pts;
    if (key.offset < 0 || stamp == AV_NOPTS_VALUE) {
        return nullptr;
    }
    if (!demuxer_) {
        demuxer_.emplace(input_, false).keepOnly(AVMEDIA_TYPE_VIDEO);
    }
    if (!demuxer_->seek(stream_, stamp)) {
        return nullptr;
    }
    AVPacket* packet = demuxer_->next(stream_);
    while (packet != nullptr && packet->pos < key.offset) {
        packet = demuxer_->next(stream_);
    }
    // An edit list may show the same bytes at two times.
    const bool same = packet != nullptr && packet->pos == key.offset &&
                      (packet->pts == key.pts || key.pts == AV_NOPTS_VALUE);
    return same ? packet : nullptr;
}

AVPacket* Playhead::findByCounting(const PacketMark& key) {
    demuxer_.emplace(input_, false).keepOnly(AVMEDIA_TYPE_VIDEO);
    AVPacket* packet = demuxer_->next(stream_);
    for (std::int64_t number = 0; packet != nullptr && number < key.number; ++number) {
        packet = demuxer_->next(stream_);
    }
    return packet;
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
        if (status < 0) {
            continue;
        }
        const bool flagged =
            picture->decode_error_flags != 0 || (picture->flags & AV_FRAME_FLAG_CORRUPT) != 0;
        // A picture may be drawn from any that was stored before it.
        if (picture->pts >= trustedFrom_ &&
            (flagged || log_->anyConcealed(trustedFrom_, picture->pts))) {
            throw BadPicture("part of a picture is missing");
        }
        if (!flagged) {
            return picture;
        }
    }
}

void Playhead::feed() {
    AVPacket* packet = std::exchange(found_, nullptr);
    if (packet == nullptr && number_ < packets_) {
        packet = demuxer_->next(stream_);
    }
    if (packet != nullptr) {
        packet->pts = packet->dts = number_++;
        // The index knows which pictures an edit list hides.
        packet->flags &= ~AV_PKT_FLAG_DISCARD;
    }
    drained_ = packet == nullptr;
    check(avcodec_send_packet(codec_.get(), packet));
}

void Playhead::check(int status) {
    if (status == AVERROR(ENOMEM)) {
        throw std::bad_alloc();
    }
    const std::string logged = codec_->codec_id == AV_CODEC_ID_FFV1 ? log_->takeError() : "";
    if ((status < 0 || !logged.empty()) && (number_ > trustedFrom_ || drained_)) {
        throw BadPicture(logged.empty() ? describeStatus(status) : logged);
    }
}

} // namespace txs::io::video
