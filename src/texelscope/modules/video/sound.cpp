#include "sound.hpp"

#include <algorithm>
#include <span>

namespace txs::io::video {
namespace {

/// How far one track may lag another in a file.
constexpr std::int64_t longestLag = std::int64_t{10} * AV_TIME_BASE;

/// Of all channels, where the samples are stored plainly. Otherwise 0.
int plainSampleBytes(const AVCodecParameters& codec) {
    const int bits = av_get_exact_bits_per_sample(codec.codec_id);
    return bits % 8 == 0 ? bits / 8 * codec.ch_layout.nb_channels : 0;
}

/// Cuts a packet of plain samples down to those within `kept`.
void trimPlainSamples(SoundPacket& sound, const TimeSpan& kept, const AVCodecParameters& codec) {
    AVPacket& packet = *sound.packet;
    const AVRational sample{1, codec.sample_rate};
    const int bytes = plainSampleBytes(codec);
    const auto placeOf = [&](std::int64_t time) {
        const std::int64_t after =
            std::clamp(av_sat_sub64(time, sound.time.from), std::int64_t{0}, std::int64_t{INT_MAX});
        return std::min<std::int64_t>(av_rescale_q(after, microsecond, sample),
                                      packet.size / bytes);
    };
    const std::int64_t first = placeOf(kept.from);
    const std::int64_t count = std::max(placeOf(kept.until), first) - first;
    packet.data += first * bytes;
    packet.size = static_cast<int>(count * bytes);
    packet.pts = av_sat_add64(packet.pts, av_rescale_q(first, sample, sound.timeBase));
    packet.duration = av_rescale_q(count, sample, sound.timeBase);
    av_packet_free_side_data(&packet);
}

} // namespace

Sound::Sound(const Source& source, const VideoOutput& output, Muxer& muxer)
    : source_(source), output_(output), muxer_(muxer) {
    const AVFormatContext& container = source.container();
    std::vector<const AVStream*> streams;
    for (const AVStream* stream : std::span(container.streams, container.nb_streams)) {
        const AVMediaType type = stream->codecpar->codec_type;
        if (type == AVMEDIA_TYPE_SUBTITLE) {
            // A camera's often repeat the time and place that a fill is meant to hide.
            output.notice("the subtitles are left out");
        } else if (type == AVMEDIA_TYPE_AUDIO && !output.sound) {
            output.notice("the frames run backwards, so the sound is left out");
        } else if (type == AVMEDIA_TYPE_AUDIO) {
            streams.push_back(stream);
        }
    }
    if (streams.empty()) {
        return;
    }
    chooseSpan();
    std::map<int, SoundShape> shapes = survey(streams);
    for (const AVStream* stream : streams) {
        SoundShape& shape = shapes[stream->index];
        if (shape.rate == 0) {
            shape.include(stream->codecpar->sample_rate, stream->codecpar->ch_layout);
        }
        addTrack(*stream, shape);
    }
    packets_.emplace(source);
}

void Sound::chooseSpan() {
    const auto timeOf = [&](std::size_t frame) {
        return av_rescale_q(source_.stampOf(frame), source_.stream().time_base, microsecond);
    };
    origin_ = timeOf(output_.sound->first);
    if (output_.sound->first > 0) {
        span_.from = origin_;
    } else if (const std::int64_t start = source_.container().start_time; start != AV_NOPTS_VALUE) {
        lead_ = std::max<std::int64_t>(av_sat_sub64(origin_, start), 0);
        origin_ -= lead_;
    }
    if (output_.sound->last + 1 < source_.facts().seconds.size()) {
        span_.until = timeOf(output_.sound->last + 1);
    } else if (const std::size_t last = output_.sound->last; !source_.facts().breakage.empty()) {
        // The frames after the break have no times, but the sound may go on.
        const std::int64_t interval = av_sat_sub64(timeOf(last), timeOf(last > 0 ? last - 1 : 0));
        span_.until = av_sat_add64(timeOf(last), interval);
    }
}

bool Sound::canCopy(const AVCodecParameters& codec) const {
    // MP4 can hold more than these, but not every player can play it.
    return codec.sample_rate > 0 &&
           (output_.lossless
                ? avformat_query_codec(&muxer_.format(), codec.codec_id, FF_COMPLIANCE_NORMAL) == 1
                : codec.codec_id == AV_CODEC_ID_AAC || codec.codec_id == AV_CODEC_ID_MP3);
}

std::map<int, SoundShape> Sound::survey(const std::vector<const AVStream*>& streams) const {
    std::map<int, SoundDecoder> decoders;
    for (const AVStream* stream : streams) {
        const AVCodecParameters& codec = *stream->codecpar;
        // Broadcast AAC has a header in each packet, and a copy keeps only the first.
        const bool losesHeaders = codec.codec_id == AV_CODEC_ID_AAC && codec.extradata_size == 0;
        if ((losesHeaders || !canCopy(codec)) && plainSampleBytes(codec) == 0 &&
            avcodec_find_decoder(codec.codec_id) != nullptr) {
            decoders.try_emplace(stream->index, *stream);
        }
    }
    std::map<int, SoundShape> shapes;
    if (decoders.empty()) {
        return shapes;
    }
    SoundPackets packets(source_);
    for (SoundPacket sound; (sound = packets.next()).packet != nullptr &&
                            sound.time.from < av_sat_add64(span_.until, longestLag);) {
        const auto found = decoders.find(sound.packet->stream_index);
        if (found != decoders.end() && isNear(sound)) {
            found->second.decode(sound.packet, [&](const AVFrame& samples) {
                shapes[found->first].include(samples.sample_rate, samples.ch_layout);
            });
        }
    }
    return shapes;
}

void Sound::addTrack(const AVStream& from, const SoundShape& shape) {
    const AVCodecID codec = from.codecpar->codec_id;
    const std::string name = avcodec_get_name(codec);
    Track track;
    if (canCopy(*from.codecpar) && !shape.changes) {
        track.to = &muxer_.addStream();
        require(avcodec_parameters_copy(track.to->codecpar, from.codecpar), "copy the sound");
        track.to->codecpar->codec_tag = 0;
        track.to->time_base = {1, from.codecpar->sample_rate};
    } else if (shape.rate > 0 && shape.channels > 0 && avcodec_find_decoder(codec) != nullptr) {
        if (!output_.lossless) {
            output_.notice("the sound (" + name + ") becomes AAC, which is lossy");
        }
        track.converted = std::make_unique<ConvertedTrack>(from, shape, origin_, output_, muxer_);
        track.to = &track.converted->stream();
    } else {
        output_.notice("a sound track (" + name + ") cannot be read, and is left out");
        return;
    }
    track.to->disposition = from.disposition;
    for (const char* key : {"language", "title"}) {
        if (const AVDictionaryEntry* tag = av_dict_get(from.metadata, key, nullptr, 0)) {
            av_dict_set(&track.to->metadata, key, tag->value, 0);
        }
    }
    tracks_.emplace(from.index, std::move(track));
}

bool Sound::isNear(const SoundPacket& sound) const {
    constexpr std::int64_t warmUp = AV_TIME_BASE / 2;
    return av_sat_add64(sound.time.until, warmUp) > span_.from &&
           av_sat_sub64(sound.time.from, warmUp) < span_.until;
}

void Sound::writeUntil(std::int64_t time) {
    while (packets_ && reached_ <= time) {
        const SoundPacket sound = packets_->next();
        if (sound.packet == nullptr) {
            if (!packets_->damage().empty() && reached_ < av_sat_sub64(span_.until, origin_)) {
                throw Error("the sound of its input is cut short or damaged (" +
                            packets_->damage() + "); copy that again");
            }
            packets_.reset();
            return;
        }
        const auto track = tracks_.find(sound.packet->stream_index);
        if (track == tracks_.end()) {
            continue;
        }
        reached_ = av_sat_sub64(sound.time.from, origin_);
        const TimeSpan kept{std::max(span_.from, sound.heardFrom), span_.until};
        if (!track->second.converted) {
            copy(sound, kept, track->second);
        } else if (isNear(sound)) {
            track->second.converted->add(*sound.packet, kept);
        }
    }
}

void Sound::copy(SoundPacket sound, const TimeSpan& kept, Track& track) {
    AVPacket& packet = *sound.packet;
    if (sound.hidden) {
        return;
    }
    if (sound.time.from < kept.from || sound.time.until > kept.until) {
        // A packet that cannot be cut goes, since some of it must not be heard.
        if (plainSampleBytes(*track.to->codecpar) == 0) {
            return;
        }
        trimPlainSamples(sound, kept, *track.to->codecpar);
    }
    // At a join, the next recording's sound may start a little before the last one's ends.
    if (sound.time.from <= track.lastTime || packet.size == 0) {
        constexpr std::int64_t slightOverlap = AV_TIME_BASE / 4;
        if (packet.size > 0 && av_sat_sub64(track.lastTime, sound.time.from) > slightOverlap) {
            output_.notice("some of the sound goes back in time, and is left out");
        }
        return;
    }
    track.lastTime = sound.time.from;
    packet.pts = packet.dts =
        av_sat_sub64(packet.pts, av_rescale_q(origin_, microsecond, sound.timeBase));
    muxer_.write(packet, sound.timeBase, *track.to);
}

void Sound::finish() {
    writeUntil(av_sat_add64(av_sat_sub64(span_.until, origin_), longestLag));
    for (auto& [number, track] : tracks_) {
        if (track.converted) {
            track.converted->finish();
        }
    }
}

} // namespace txs::io::video
