#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "converted_track.hpp"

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
        std::unique_ptr<ConvertedTrack> converted{};
        /// Of the last that was copied.
        std::int64_t lastTime = std::numeric_limits<std::int64_t>::min();
    };

    void chooseSpan();
    [[nodiscard]] bool canCopy(const AVCodecParameters& codec) const;
    /// Decodes the tracks whose headers may not hold for all of their sound.
    [[nodiscard]] std::map<int, SoundShape>
    survey(const std::vector<const AVStream*>& streams) const;
    void addTrack(const AVStream& from, const SoundShape& shape);
    /// Whether a decoder needs it for the span.
    [[nodiscard]] bool isNear(const SoundPacket& sound) const;
    void copy(SoundPacket sound, const TimeSpan& kept, Track& track);

    const Source& source_;
    const VideoOutput& output_;
    Muxer& muxer_;
    /// By the number of the source's stream.
    std::map<int, Track> tracks_;
    std::optional<SoundPackets> packets_;
    /// By the source's clock: the output's zero, and the part that is kept.
    std::int64_t origin_ = 0;
    TimeSpan span_;
    std::int64_t lead_ = 0;
    std::int64_t reached_ = std::numeric_limits<std::int64_t>::min();
};

} // namespace txs::io::video
