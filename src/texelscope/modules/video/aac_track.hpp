#pragma once

#include <cstdint>

extern "C" {
#include <libswresample/swresample.h>
}

#include "muxer.hpp"

namespace txs::io::video {

/// Sound that the output cannot hold as it is, decoded and written as AAC.
class AacTrack {
public:
    AacTrack(const AVStream& from, Muxer& muxer);

    [[nodiscard]] AVStream& stream() const { return *to_; }
    /// A packet of the input, whose times are already the output's.
    void add(const AVPacket& packet);
    void finish();

private:
    struct Close {
        void operator()(SwrContext* resampler) const { swr_free(&resampler); }
    };

    void decode(const AVPacket* packet);
    /// Encodes one block of what the resampler holds. False if it held nothing.
    bool encodeBlock(bool atEnd);
    void send(const AVFrame* block);

    Muxer& muxer_;
    AVRational fromBase_;
    Owned<AVCodecContext> decoder_;
    Owned<AVCodecContext> encoder_;
    AVStream* to_ = nullptr;
    std::unique_ptr<SwrContext, Close> resampler_;
    /// The time of the next block, in samples.
    std::int64_t next_ = 0;
};

} // namespace txs::io::video
