#include "converted_track.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace txs::io::video {

void SoundShape::include(int otherRate, const AVChannelLayout& layout) {
    changes = changes || (rate > 0 && (rate != otherRate || channels != layout.nb_channels));
    rate = std::max(rate, otherRate);
    if (layout.nb_channels > channels) {
        channels = layout.nb_channels;
        speakers = layout.order == AV_CHANNEL_ORDER_NATIVE ? layout.u.mask : 0;
    }
}

ConvertedTrack::ConvertedTrack(const AVStream& from, const SoundShape& shape, std::int64_t origin,
                               const VideoOutput& output, Muxer& muxer)
    : output_(output), muxer_(muxer), fromBase_(from.time_base), origin_(origin), decoder_(from),
      encoder_(makeEncoder(output.lossless ? "pcm_f32le" : "aac")) {
    if (output.lossless && shape.speakers != 0) {
        av_channel_layout_from_mask(&encoder_->ch_layout, shape.speakers);
    } else if (shape.channels == 3) {
        // FFmpeg's default has a subwoofer for the third, which would lose all but its bass.
        av_channel_layout_from_mask(&encoder_->ch_layout, AV_CH_LAYOUT_SURROUND);
    } else {
        av_channel_layout_default(&encoder_->ch_layout, shape.channels);
    }
    encoder_->sample_fmt = output.lossless ? AV_SAMPLE_FMT_FLT : AV_SAMPLE_FMT_FLTP;
    encoder_->sample_rate = output.lossless || shape.rate == 44100 ? shape.rate : 48000;
    encoder_->time_base = {1, encoder_->sample_rate};
    encoder_->bit_rate = std::int64_t{96'000} * shape.channels;
    to_ = &muxer.addStream(*encoder_);
}

void ConvertedTrack::add(const AVPacket& packet, const TimeSpan& kept) {
    kept_ = kept;
    decode(&packet);
}

void ConvertedTrack::finish() {
    decode(nullptr);
    resample(nullptr);
    sendBlock();
    encode(*encoder_, nullptr,
           [&](AVPacket& packet) { muxer_.write(packet, encoder_->time_base, *to_); });
}

void ConvertedTrack::decode(const AVPacket* packet) {
    if (!decoder_.decode(packet, [this](AVFrame& samples) { take(samples); })) {
        output_.notice("some of the sound is damaged, and silence takes its place");
        resample(nullptr);
        next_.reset();
    }
}

void ConvertedTrack::take(AVFrame& samples) {
    if (samples.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
        av_channel_layout_default(&samples.ch_layout, samples.ch_layout.nb_channels);
    }
    if (samples.format != form_->format || samples.sample_rate != form_->sample_rate ||
        av_channel_layout_compare(&samples.ch_layout, &form_->ch_layout) != 0) {
        resample(nullptr);
        form_->format = samples.format;
        form_->sample_rate = samples.sample_rate;
        require(av_channel_layout_copy(&form_->ch_layout, &samples.ch_layout), "convert the sound");
    }
    if (samples.pts != AV_NOPTS_VALUE) {
        const std::int64_t own = placeOf(av_rescale_q(samples.pts, fromBase_, microsecond));
        const std::int64_t held =
            resampler_ ? swr_get_delay(resampler_.get(), encoder_->sample_rate) : 0;
        // Times are rounded, and a recorder's jitter. Under a frame, nobody sees the difference.
        const std::int64_t jitter = encoder_->sample_rate / 25;
        if (!next_ || std::abs(own - held - *next_) > jitter) {
            resample(nullptr);
            next_ = own;
        }
    } else if (!next_) {
        next_ = end_.value_or(0);
    }
    resample(&samples);
}

void ConvertedTrack::resample(const AVFrame* samples) {
    if (!resampler_ && samples == nullptr) {
        return;
    }
    if (!resampler_) {
        resampler_.reset(allocated(swr_alloc()));
    }
    const Owned<AVFrame> converted = emptyBlock();
    require(swr_convert_frame(resampler_.get(), converted.get(), samples), "convert the sound");
    write(*converted, *next_);
    *next_ += converted->nb_samples;
    if (samples == nullptr) {
        resampler_.reset();
    }
}

void ConvertedTrack::write(const AVFrame& samples, std::int64_t start) {
    const std::int64_t from = std::max({start, placeOf(kept_.from), end_.value_or(start)});
    const std::int64_t until = std::min(start + samples.nb_samples, placeOf(kept_.until));
    if (from >= until) {
        return;
    }
    // A longer gap is left to the times alone, or a wrong clock would cost hours of silence.
    const std::int64_t longestSilence = std::int64_t{60} * encoder_->sample_rate;
    if (end_ && from - *end_ <= longestSilence) {
        append(nullptr, 0, from - *end_);
    } else {
        append(nullptr, 0, block_ ? block_->nb_samples - filled_ : 0);
        end_ = from;
    }
    append(&samples, from - start, until - from);
}

void ConvertedTrack::append(const AVFrame* samples, std::int64_t first, std::int64_t count) {
    const int channels = encoder_->ch_layout.nb_channels;
    while (count > 0) {
        if (!block_) {
            block_ = emptyBlock();
            block_->nb_samples = encoder_->frame_size > 0 ? encoder_->frame_size : 1024;
            block_->pts = *end_;
            require(av_frame_get_buffer(block_.get(), 0), "convert the sound");
        }
        const auto part =
            static_cast<int>(std::min<std::int64_t>(count, block_->nb_samples - filled_));
        if (samples != nullptr) {
            av_samples_copy(block_->extended_data, samples->extended_data, filled_,
                            static_cast<int>(first), part, channels, encoder_->sample_fmt);
        } else {
            av_samples_set_silence(block_->extended_data, filled_, part, channels,
                                   encoder_->sample_fmt);
        }
        first += part;
        count -= part;
        *end_ += part;
        filled_ += part;
        if (filled_ == block_->nb_samples) {
            sendBlock();
        }
    }
}

void ConvertedTrack::sendBlock() {
    if (block_) {
        block_->nb_samples = std::exchange(filled_, 0);
        encode(*encoder_, block_.get(),
               [&](AVPacket& packet) { muxer_.write(packet, encoder_->time_base, *to_); });
        block_.reset();
    }
}

Owned<AVFrame> ConvertedTrack::emptyBlock() const {
    Owned<AVFrame> block = own(av_frame_alloc());
    block->format = encoder_->sample_fmt;
    block->sample_rate = encoder_->sample_rate;
    require(av_channel_layout_copy(&block->ch_layout, &encoder_->ch_layout), "convert the sound");
    return block;
}

std::int64_t ConvertedTrack::placeOf(std::int64_t time) const {
    // Thirty years, so that no sum of places overflows.
    constexpr std::int64_t furthest = std::int64_t{1'000'000'000} * AV_TIME_BASE;
    return av_rescale_q(std::clamp(av_sat_sub64(time, origin_), -furthest, furthest), microsecond,
                        encoder_->time_base);
}

} // namespace txs::io::video
