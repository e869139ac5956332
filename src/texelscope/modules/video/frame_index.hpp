#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "playhead.hpp"

namespace txs::io::video {

struct Keyframe {
    PacketMark packet{};
    /// The first that decoding from here can give.
    std::size_t frame = 0;
};

/// One of those that a file was joined from, or the only one.
struct Recording {
    std::int64_t offset = 0;
    /// What is added to its times, in the stream's time base.
    std::int64_t shift = 0;
};

/// Which frames a stream has, in the order shown, and where to start decoding for each.
struct FrameIndex {
    static constexpr std::uint32_t notShown = std::numeric_limits<std::uint32_t>::max();

    /// For each packet.
    std::vector<std::uint32_t> frameOf{};
    /// For each frame, rising, in the stream's time base.
    std::vector<std::int64_t> stamps{};
    /// In order. The first is for frame 0.
    std::vector<Keyframe> keys{};
    /// Empty where the container has no times.
    std::vector<Recording> recordings{};
    /// The first keyframe may state a rotation.
    bool mayTurn = false;
    /// Why the frames end before they should, or empty.
    std::string breakage{};
};

/// Reads every packet. It decodes them only where the container does not tell which frames they
/// make. Throws Error if there is no frame.
FrameIndex indexFrames(const VideoInput& input, Demuxer& demuxer, AVStream& stream);

/// For a message about a picture that cannot be decoded.
std::string describeDamage(std::size_t frame, const std::string& detail);

} // namespace txs::io::video
