#pragma once

#include <cstdint>
#include <optional>

#include "ffmpeg.hpp"

// What a codec's bytes say, and FFmpeg does not pass on.

namespace txs::io::video {

/// Of the first sequence parameter set of an H.264 stream. All false for any other codec.
struct H264Traits {
    /// FFmpeg gives such pictures two planes of neutral colour.
    bool grey = false;
    /// Pictures may have been left out on purpose, and then no other is drawn from them.
    bool allowsGaps = false;
};
H264Traits h264TraitsOf(const AVCodecParameters& codec);

/// Whether a packet of H.264 or HEVC, with start codes, ends with some of a picture's samples.
bool endsInSlice(AVCodecID codec, const AVPacket& packet);

/// Whether a packet of MPEG-1 or MPEG-2 ends in headers, with no picture after them.
bool endsInHeaders(AVCodecID codec, const AVPacket& packet);

/// Whether part of a slice of H.264 or HEVC is wiped, as by a bad sector or an unfinished download.
/// No slice has three zero bytes in a row, but the decoders make pictures of them.
bool holdsWipedSlice(const AVCodecParameters& codec, const AVPacket& packet);

/// Whether a packet has a message that can state a rotation, which only decoding brings out.
bool mayAskForTurn(const AVCodecParameters& codec, const AVPacket& packet);

/// Checks the packets of one FFV1 stream. Its decoder paints over a slice whose checksum fails.
class Ffv1Checksums {
public:
    bool holdFor(const AVPacket& packet);

private:
    bool present_ = false;
};

/// Each picture's place in the order shown, by the codec's own count, which steps evenly whatever
/// the times are. The count may start afresh at a keyframe.
class PictureCounter {
public:
    explicit PictureCounter(const AVCodecParameters& codec);

    /// The step that most encoders take, or 0 where the codec has no such count.
    [[nodiscard]] int usualStep() const;
    /// Call it for each packet, in the order stored.
    std::int64_t count(const AVPacket& packet);

private:
    struct Close {
        void operator()(AVCodecParserContext* parser) const { av_parser_close(parser); }
    };

    std::int64_t countMpeg2(const AVPacket& packet);

    Owned<AVCodecContext> codec_;
    std::unique_ptr<AVCodecParserContext, Close> parser_;
    std::int64_t groupStart_ = 0;
    std::int64_t highest_ = -1;
};

} // namespace txs::io::video
