#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>

#include "source.hpp"

namespace txs::io::video {

/// AV_TIME_BASE_Q is no C++.
inline constexpr AVRational microsecond{1, AV_TIME_BASE};

/// In microseconds, by the clock of a source's frames.
struct TimeSpan {
    std::int64_t from = std::numeric_limits<std::int64_t>::min();
    std::int64_t until = std::numeric_limits<std::int64_t>::max();
};

struct SoundPacket {
    /// Its times are by the clock of the frames, in `timeBase`.
    AVPacket* packet = nullptr;
    AVRational timeBase{};
    TimeSpan time{};
    /// The sound before this time is trimmed away, by the file's edit list.
    std::int64_t heardFrom = std::numeric_limits<std::int64_t>::min();
    /// It is never heard, and is not one that an encoder puts first to prime the decoder.
    bool hidden = false;
};

/// One pass over the sound of a source, in the order stored.
class SoundPackets {
public:
    explicit SoundPackets(const Source& source);

    /// Its `packet` is valid until the next call, and null at the end.
    SoundPacket next();
    /// Why it ended early, or empty.
    [[nodiscard]] const std::string& damage() const { return demuxer_.damage(); }

private:
    /// In the track's time base.
    struct Clock {
        std::int64_t last = AV_NOPTS_VALUE;
        std::int64_t following = 0;
        std::size_t recording = 0;
        /// What comes before this is not heard, and is either trimmed or an encoder's priming.
        std::int64_t start = AV_NOPTS_VALUE;
        bool trimmed = false;
    };

    void findStart(const AVPacket& first, const AVStream& stream, Clock& clock) const;
    void follow(const AVPacket& packet, Clock& clock) const;

    const Source& source_;
    Demuxer demuxer_;
    std::map<int, Clock> clocks_;
};

class SoundDecoder {
public:
    explicit SoundDecoder(const AVStream& stream);

    /// Hands over the samples that are ready. Null ends the sound. False if some are damaged.
    bool decode(const AVPacket* packet, const std::function<void(AVFrame&)>& take);

private:
    Owned<AVCodecContext> codec_;
    Owned<AVFrame> samples_ = own(av_frame_alloc());
};

} // namespace txs::io::video
