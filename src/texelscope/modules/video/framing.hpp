#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ffmpeg.hpp"
#include "file_bytes.hpp"

namespace txs::io::video {

/// What a container's own lengths, counters and checksums say of a file. FFmpeg passes over most
/// faults in them, and at best logs that.
struct Framing {
    struct Fault {
        /// Nothing that starts here or later can be trusted.
        std::uint64_t offset = 0;
        std::string cause{};
    };

    std::optional<Fault> fault{};
    /// It says where it ends, so no pictures can be missing after the last.
    bool statesEnd = false;
    /// Only decoding can tell whether the last picture before each of these offsets is whole.
    std::vector<std::uint64_t> openEnds{};

    static Framing whole() { return {.statesEnd = true}; }
    static Framing cutAt(std::uint64_t offset) { return brokenAt(offset, "its end is missing"); }
    static Framing brokenAt(std::uint64_t offset, std::string cause = "some bytes make no sense") {
        return {.fault = Fault{offset, std::move(cause)}};
    }
};

/// Call it before any packet is read, while the stream's index is still the file's own.
Framing checkFraming(const VideoInput& input, const AVFormatContext& container, AVStream& stream);

Framing checkMatroska(FileBytes& file);
/// `pid` is that of the video.
Framing checkTransportStream(FileBytes& file, int pid);

} // namespace txs::io::video
