#pragma once

#include <cstdint>
#include <optional>

extern "C" {
#include <libswresample/swresample.h>
}

#include "muxer.hpp"
#include "sound_packets.hpp"

namespace txs::io::video {

/// What holds all of a track's sound.
struct SoundShape {
    int rate = 0;
    int channels = 0;
    /// Which speakers they are for, as FFmpeg's bits, or 0.
    std::uint64_t speakers = 0;
    /// Some of the sound has another.
    bool changes = false;

    void include(int otherRate, const AVChannelLayout& layout);
};

/// Sound that the output cannot hold as it is. It is decoded, and written as plain samples if the
/// output is lossless, or else as AAC. Each sample keeps its time: gaps become silence.
class ConvertedTrack {
public:
    /// `origin` is the output's zero, in microseconds.
    ConvertedTrack(const AVStream& from, const SoundShape& shape, std::int64_t origin,
                   const VideoOutput& output, Muxer& muxer);

    [[nodiscard]] AVStream& stream() const { return *to_; }
    /// Of its samples, only those within `kept` are written.
    void add(const AVPacket& packet, const TimeSpan& kept);
    void finish();

private:
    struct Close {
        void operator()(SwrContext* resampler) const { swr_free(&resampler); }
    };

    void decode(const AVPacket* packet);
    void take(AVFrame& samples);
    /// Null takes out what the resampler holds back.
    void resample(const AVFrame* samples);
    void write(const AVFrame& samples, std::int64_t start);
    /// Null is silence.
    void append(const AVFrame* samples, std::int64_t first, std::int64_t count);
    void sendBlock();
    [[nodiscard]] Owned<AVFrame> emptyBlock() const;
    [[nodiscard]] std::int64_t placeOf(std::int64_t time) const;

    const VideoOutput& output_;
    Muxer& muxer_;
    AVRational fromBase_;
    std::int64_t origin_;
    SoundDecoder decoder_;
    Owned<AVCodecContext> encoder_;
    AVStream* to_ = nullptr;
    std::unique_ptr<SwrContext, Close> resampler_;
    /// No samples, but the form of those that the resampler is set up for.
    Owned<AVFrame> form_ = own(av_frame_alloc());
    TimeSpan kept_;

    /// The samples for the encoder that are gathered so far.
    Owned<AVFrame> block_;
    int filled_ = 0;
    // In the output's samples: where the resampler's next belongs, and where those written end.
    std::optional<std::int64_t> next_;
    std::optional<std::int64_t> end_;
};

} // namespace txs::io::video
