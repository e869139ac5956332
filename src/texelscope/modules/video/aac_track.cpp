#include "aac_track.hpp"

#include <array>

namespace txs::io::video {

AacTrack::AacTrack(const AVStream& from, Muxer& muxer)
    : muxer_(muxer), fromBase_(from.time_base), encoder_(makeEncoder("aac")) {
    const AVCodec* decoder = avcodec_find_decoder(from.codecpar->codec_id);
    decoder_ = own(avcodec_alloc_context3(decoder));
    require(avcodec_parameters_to_context(decoder_.get(), from.codecpar), "decode the sound");
    decoder_->pkt_timebase = fromBase_;
    require(avcodec_open2(decoder_.get(), decoder, nullptr), "decode the sound");

    const int channels = decoder_->ch_layout.nb_channels;
    av_channel_layout_default(&encoder_->ch_layout, channels);
    encoder_->sample_fmt = AV_SAMPLE_FMT_FLTP;
    encoder_->sample_rate = decoder_->sample_rate == 44100 ? 44100 : 48000;
    encoder_->time_base = {1, encoder_->sample_rate};
    encoder_->bit_rate = std::int64_t{96'000} * channels;
    to_ = &muxer.addStream(*encoder_);
}

void AacTrack::add(const AVPacket& packet) {
    decode(&packet);
}

void AacTrack::decode(const AVPacket* packet) {
    require(avcodec_send_packet(decoder_.get(), packet), "decode the sound");
    const Owned<AVFrame> samples = own(av_frame_alloc());
    while (avcodec_receive_frame(decoder_.get(), samples.get()) >= 0) {
        if (!resampler_) {
            SwrContext* resampler = nullptr;
            require(swr_alloc_set_opts2(&resampler, &encoder_->ch_layout, encoder_->sample_fmt,
                                        encoder_->sample_rate, &samples->ch_layout,
                                        static_cast<AVSampleFormat>(samples->format),
                                        samples->sample_rate, 0, nullptr),
                    "convert the sound");
            resampler_.reset(resampler);
            require(swr_init(resampler), "convert the sound");
            next_ = av_rescale_q(samples->pts != AV_NOPTS_VALUE ? samples->pts : 0, fromBase_,
                                 encoder_->time_base);
        }
        if (samples->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
            av_channel_layout_default(&samples->ch_layout, samples->ch_layout.nb_channels);
        }
        require(swr_convert_frame(resampler_.get(), nullptr, samples.get()), "convert the sound");
        // Only the last block may be short, and the resampler holds some samples back.
        while (swr_get_delay(resampler_.get(), encoder_->sample_rate) >= 2 * encoder_->frame_size) {
            encodeBlock(false);
        }
    }
}

bool AacTrack::encodeBlock(bool atEnd) {
    const Owned<AVFrame> block = own(av_frame_alloc());
    block->format = encoder_->sample_fmt;
    block->nb_samples = encoder_->frame_size;
    require(av_channel_layout_copy(&block->ch_layout, &encoder_->ch_layout), "convert the sound");
    require(av_frame_get_buffer(block.get(), 0), "convert the sound");
    // Null would tell it that the sound has ended.
    std::array<const std::uint8_t*, 64> noSamples{};
    block->nb_samples = swr_convert(resampler_.get(), block->extended_data, block->nb_samples,
                                    atEnd ? nullptr : noSamples.data(), 0);
    require(block->nb_samples, "convert the sound");
    if (block->nb_samples == 0) {
        return false;
    }
    block->pts = next_;
    next_ += block->nb_samples;
    send(block.get());
    return true;
}

void AacTrack::send(const AVFrame* block) {
    encode(*encoder_, block,
           [&](AVPacket& packet) { muxer_.write(packet, encoder_->time_base, *to_); });
}

void AacTrack::finish() {
    decode(nullptr);
    while (resampler_ && encodeBlock(true)) {
    }
    send(nullptr);
}

} // namespace txs::io::video
