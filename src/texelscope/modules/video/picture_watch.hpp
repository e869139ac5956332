#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "ffmpeg.hpp"

namespace txs::io::video {

/// Sees what a decoder does with the memory for its pictures, since FFmpeg's flags for damage get
/// lost between threads, and HEVC has none. Each picture starts with a mark in every block, which
/// only decoding that block removes. A second picture for one packet stands in for a lost one.
class PictureWatch {
public:
    struct Flaw {
        /// The `pts` that the packet was given.
        std::int64_t packet = 0;
        /// Some of its picture was never decoded.
        bool incomplete = false;
        /// It refers to a picture that is not there.
        bool lacksReference = false;
    };

    /// Before the decoder is opened, which it must outlive.
    void attach(AVCodecContext& decoder);
    /// Those of the packets up to `last`, which the decoder is done with. Each is told once.
    std::vector<Flaw> takeFlaws(std::int64_t last);
    /// While the decoder is idle.
    void clear();

private:
    /// The first plane of a picture.
    struct Plane {
        Owned<AVBufferRef> memory{};
        std::uint8_t* data = nullptr;
        int stride = 0;
        Size size{};
        int sampleBytes = 1;
    };
    struct Packet {
        Plane picture{};
        int pictures = 0;
    };

    static int giveMemory(AVCodecContext* decoder, AVFrame* picture, int flags);
    void mark(const AVFrame& picture);

    AVCodecID codec_ = AV_CODEC_ID_NONE;
    std::mutex mutex_;
    std::map<std::int64_t, Packet> packets_;
};

} // namespace txs::io::video
