#include "sound_packets.hpp"

#include <algorithm>

#include "packet_list.hpp"

namespace txs::io::video {

SoundPackets::SoundPackets(const Source& source) : source_(source), demuxer_(source.input(), true) {
    demuxer_.keepOnly(AVMEDIA_TYPE_AUDIO);
}

SoundPacket SoundPackets::next() {
    while (AVPacket* packet = demuxer_.next()) {
        const AVStream& stream = *demuxer_.container().streams[packet->stream_index];
        if (stream.codecpar->codec_type != AVMEDIA_TYPE_AUDIO || packet->size == 0) {
            continue;
        }
        Clock& clock = clocks_[stream.index];
        packet->pts = packet->pts != AV_NOPTS_VALUE   ? packet->pts
                      : packet->dts != AV_NOPTS_VALUE ? packet->dts
                                                      : clock.following;
        if (clock.last == AV_NOPTS_VALUE) {
            findStart(*packet, stream, clock);
        }
        follow(*packet, clock);
        const std::vector<Recording>& recordings = source_.recordings();
        const std::int64_t shift = recordings.empty()
                                       ? 0
                                       : av_rescale_q(recordings[clock.recording].shift,
                                                      source_.stream().time_base, stream.time_base);
        clock.last = packet->pts;
        clock.following = av_sat_add64(packet->pts, packet->duration);

        const auto timeOf = [&](std::int64_t stamp) {
            return av_rescale_q(av_sat_add64(stamp, shift), stream.time_base, microsecond);
        };
        SoundPacket sound{packet, stream.time_base, {timeOf(clock.last), timeOf(clock.following)}};
        sound.hidden = (packet->flags & AV_PKT_FLAG_DISCARD) != 0 &&
                       (clock.trimmed || packet->pts >= clock.start);
        if (clock.trimmed) {
            sound.heardFrom = timeOf(clock.start);
        }
        packet->pts = packet->dts = av_sat_add64(packet->pts, shift);
        return sound;
    }
    return {};
}

void SoundPackets::findStart(const AVPacket& first, const AVStream& stream, Clock& clock) const {
    const AVRational sample{1, std::max(stream.codecpar->sample_rate, 1)};
    std::size_t size = 0;
    const std::uint8_t* skip = av_packet_get_side_data(&first, AV_PKT_DATA_SKIP_SAMPLES, &size);
    clock.start = av_sat_add64(
        first.pts, size >= 4 ? av_rescale_q(AV_RL32(skip), sample, stream.time_base) : 0);
    if (isContainer(demuxer_.container(), "mov")) {
        clock.start = std::max<std::int64_t>(clock.start, 0);
    }
    // Apple's, which is the longest in common use.
    constexpr int longestPriming = 2112;
    const bool primed = av_get_exact_bits_per_sample(stream.codecpar->codec_id) == 0;
    clock.trimmed = av_rescale_q(av_sat_sub64(clock.start, first.pts), stream.time_base, sample) >
                    (primed ? std::max(longestPriming, stream.codecpar->initial_padding) : 0);
}

/// A recording's sound may start a little before its first picture in the file, or not at all.
void SoundPackets::follow(const AVPacket& packet, Clock& clock) const {
    const std::vector<Recording>& recordings = source_.recordings();
    const auto hasNext = [&] { return clock.recording + 1 < recordings.size(); };
    if (hasNext() && clockRestarts(demuxer_.container(), clock.last, packet.pts)) {
        ++clock.recording;
    }
    while (hasNext() && packet.pos >= recordings[clock.recording + 1].offset) {
        ++clock.recording;
    }
}

SoundDecoder::SoundDecoder(const AVStream& stream) {
    const AVCodec* decoder = avcodec_find_decoder(stream.codecpar->codec_id);
    codec_ = own(avcodec_alloc_context3(decoder));
    require(avcodec_parameters_to_context(codec_.get(), stream.codecpar), "decode the sound");
    codec_->pkt_timebase = stream.time_base;
    require(avcodec_open2(codec_.get(), decoder, nullptr), "decode the sound");
}

bool SoundDecoder::decode(const AVPacket* packet, const std::function<void(AVFrame&)>& take) {
    bool sound = avcodec_send_packet(codec_.get(), packet) >= 0;
    for (;;) {
        const int status = avcodec_receive_frame(codec_.get(), samples_.get());
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) {
            return sound;
        }
        if (status == AVERROR(ENOMEM)) {
            throw std::bad_alloc();
        }
        sound = sound && status >= 0 && samples_->decode_error_flags == 0;
        if (status >= 0) {
            take(*samples_);
        }
    }
}

} // namespace txs::io::video
