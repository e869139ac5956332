#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "packet_finder.hpp"

namespace txs::io::video {

struct PacketNote {
    std::int64_t pts = AV_NOPTS_VALUE;
    std::int64_t dts = AV_NOPTS_VALUE;
    /// By a PictureCounter, where the container does not state its end.
    std::int64_t count = 0;
    /// Where recordings are joined, each has a clock of its own.
    std::uint32_t recording = 0;
    bool hidden = false;
};

/// The whole packets of a stream, in the order stored, up to any fault in its container.
struct PacketList {
    std::vector<PacketNote> packets{};
    /// At least one, if there are packets.
    std::vector<PacketMark> keys{};
    /// Where each recording starts in the file.
    std::vector<std::int64_t> recordingOffsets{0};
    /// Each packet is known to make one picture.
    bool regular = true;
    /// The first keyframe may state a rotation.
    bool mayTurn = false;
    bool statesEnd = false;
    /// Of `PacketNote::count`, or 0.
    int countStep = 0;
    /// What is wrong after the last packet.
    std::optional<std::string> cut{};
};

/// Reads the file to its end.
PacketList listPackets(const VideoInput& input, Demuxer& demuxer, AVStream& stream);

/// Whether a clock that may start afresh has done so. FFmpeg takes a long step back for a wrap.
bool clockRestarts(const AVFormatContext& container, std::int64_t from, std::int64_t to);

} // namespace txs::io::video
