#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>

#include "aac_track.hpp"
#include "source.hpp"

namespace txs::io::video {

/// Carries a source's sound over to an output. Times are in microseconds.
class Sound {
public:
    /// Adds a stream to the muxer for each track.
    Sound(const Source& source, const VideoOutput& output, Muxer& muxer);

    /// How long the sound runs before the first frame.
    [[nodiscard]] std::int64_t lead() const { return lead_; }
    /// Writes what is heard up to this time of the output, so that the two are interleaved.
    void writeUntil(std::int64_t time);
    void finish();

private:
    struct Track {
        AVStream* to = nullptr;
        /// Null where the packets are copied.
        std::unique_ptr<AacTrack> converted{};
        std::int64_t lastStamp = std::numeric_limits<std::int64_t>::min();
    };

    void addTrack(const AVStream& from);
    void write(AVPacket& packet, Track& track);

    const VideoOutput& output_;
    Muxer& muxer_;
    /// By the number of the source's stream.
    std::map<int, Track> tracks_;
    std::optional<Demuxer> demuxer_;
    /// By the source's clock: the output's zero, and the part that is kept.
    std::int64_t origin_ = 0;
    std::int64_t from_ = std::numeric_limits<std::int64_t>::min();
    std::int64_t until_ = std::numeric_limits<std::int64_t>::max();
    std::int64_t lead_ = 0;
    std::int64_t reached_ = std::numeric_limits<std::int64_t>::min();
};

/// AV_TIME_BASE_Q is no C++.
inline constexpr AVRational microsecond{1, AV_TIME_BASE};

} // namespace txs::io::video
