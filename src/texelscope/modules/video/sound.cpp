#include "sound.hpp"

#include <algorithm>
#include <span>

namespace txs::io::video {

Sound::Sound(const Source& source, const VideoOutput& output, Muxer& muxer)
    : output_(output), muxer_(muxer) {
    const AVFormatContext& container = source.container();
    for (const AVStream* stream : std::span(container.streams, container.nb_streams)) {
        const AVMediaType type = stream->codecpar->codec_type;
        if (type == AVMEDIA_TYPE_SUBTITLE) {
            output.notice("the subtitles are left out");
        } else if (type == AVMEDIA_TYPE_AUDIO && !output.sound) {
            output.notice("the frames run backwards, so the sound is left out");
        } else if (type == AVMEDIA_TYPE_AUDIO) {
            addTrack(*stream);
        }
    }
    if (tracks_.empty()) {
        return;
    }
    const auto timeOf = [&](std::size_t frame) {
        return av_rescale_q(source.stampOf(frame), source.stream().time_base, microsecond);
    };
    origin_ = timeOf(output.sound->first);
    if (output.sound->first > 0) {
        from_ = origin_;
    } else if (container.start_time != AV_NOPTS_VALUE) {
        lead_ = std::max<std::int64_t>(origin_ - container.start_time, 0);
        origin_ -= lead_;
    }
    if (output.sound->last + 1 < source.facts().seconds.size()) {
        until_ = timeOf(output.sound->last + 1);
    }
    demuxer_.emplace(source.input(), true).keepOnly(AVMEDIA_TYPE_AUDIO);
}

void Sound::addTrack(const AVStream& from) {
    const AVCodecID codec = from.codecpar->codec_id;
    const std::string name = avcodec_get_name(codec);
    // MP4 can hold more than these, but not every player can play it.
    const bool fits = output_.lossless
                          ? avformat_query_codec(&muxer_.format(), codec, FF_COMPLIANCE_NORMAL) == 1
                          : codec == AV_CODEC_ID_AAC || codec == AV_CODEC_ID_MP3;
    Track track;
    if (from.codecpar->sample_rate <= 0 || (!fits && avcodec_find_decoder(codec) == nullptr)) {
        output_.notice("a sound track (" + name + ") cannot be read, and is left out");
        return;
    }
    if (fits) {
        track.to = &muxer_.addStream();
        require(avcodec_parameters_copy(track.to->codecpar, from.codecpar), "copy the sound");
        track.to->codecpar->codec_tag = 0;
        track.to->time_base = {1, from.codecpar->sample_rate};
    } else {
        output_.notice("the sound (" + name + ") becomes AAC, which is lossy");
        track.converted = std::make_unique<AacTrack>(from, muxer_);
        track.to = &track.converted->stream();
    }
    track.to->disposition = from.disposition;
    for (const char* key : {"language", "title"}) {
        if (const AVDictionaryEntry* tag = av_dict_get(from.metadata, key, nullptr, 0)) {
            av_dict_set(&track.to->metadata, key, tag->value, 0);
        }
    }
    tracks_.emplace(from.index, std::move(track));
}

void Sound::writeUntil(std::int64_t time) {
    while (demuxer_ && reached_ <= time) {
        AVPacket* packet = demuxer_->next();
        if (packet == nullptr) {
            demuxer_.reset();
        } else if (const auto track = tracks_.find(packet->stream_index); track != tracks_.end()) {
            write(*packet, track->second);
        }
    }
}

void Sound::write(AVPacket& packet, Track& track) {
    const AVRational base = demuxer_->container().streams[packet.stream_index]->time_base;
    const std::int64_t stamp = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
    if (stamp <= track.lastStamp) {
        output_.notice("some of the sound has no time, or goes back in time, and is left out");
        return;
    }
    track.lastStamp = stamp;
    const std::int64_t time = av_rescale_q(stamp, base, microsecond);
    reached_ = av_sat_sub64(time, origin_);
    if (time < from_ || time >= until_) {
        return;
    }
    packet.pts = packet.dts = av_sat_sub64(stamp, av_rescale_q(origin_, microsecond, base));
    if (track.converted) {
        track.converted->add(packet);
    } else {
        muxer_.write(packet, base, *track.to);
    }
}

void Sound::finish() {
    // One track may lag another in the file.
    constexpr std::int64_t lag = std::int64_t{10} * AV_TIME_BASE;
    writeUntil(av_sat_add64(av_sat_sub64(until_, origin_), lag));
    for (auto& [number, track] : tracks_) {
        if (track.converted) {
            track.converted->finish();
        }
    }
}

} // namespace txs::io::video
