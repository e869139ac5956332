#include "framing.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <map>
#include <span>
#include <utility>

extern "C" {
#include <libavcodec/dv_profile.h>
#include <libavutil/crc.h>
#include <libavutil/imgutils.h>
}

namespace txs::io::video {
namespace {

using namespace std::string_view_literals;

/// What follows a header of `header` bytes, or past the file's end if that is cut or too large.
std::uint64_t endOf(const FileBytes& file, std::uint64_t at, std::uint64_t header,
                    std::uint64_t size) {
    return at + header + std::min(size, file.size());
}

Framing checkMovie(FileBytes& file, const AVFormatContext& container) {
    bool fragments = false;
    std::string last;
    std::uint64_t at = 0;
    while (at + 8 <= file.size()) {
        const std::string type(file.at(at + 4, 4));
        const std::uint64_t stated = file.big(at, 4);
        const std::uint64_t size = stated == 0   ? file.size() - at
                                   : stated == 1 ? file.big(at + 8, 8)
                                                 : stated;
        fragments = fragments || type == "moof";
        if (size < 8 || size > file.size() - at) {
            // Cameras put bytes of their own after the last box.
            if (type == "moov" || (fragments && last != "mfra")) {
                return Framing::cutAt(file.size());
            }
            break;
        }
        last = type;
        at += size;
    }
    for (AVStream* stream : std::span(container.streams, container.nb_streams)) {
        const AVMediaType type = stream->codecpar->codec_type;
        const AVIndexEntry* sample =
            avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
        if ((type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO) && sample != nullptr &&
            endOf(file, 0, static_cast<std::uint64_t>(sample->size),
                  static_cast<std::uint64_t>(sample->pos)) > file.size()) {
            return Framing::cutAt(file.size());
        }
    }
    if (!fragments || last == "mfra") {
        return Framing::whole();
    }
    return at < file.size() || last == "moof" ? Framing::cutAt(file.size()) : Framing{};
}

/// One that was written to a pipe, or never finished, has only the lengths of its chunks.
Framing checkAviChunks(FileBytes& file) {
    for (std::uint64_t at = 0; at < file.size();) {
        const std::string name(file.at(at, 4));
        if (!std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; })) {
            return Framing::brokenAt(at);
        }
        const std::uint64_t size = name == "RIFF" || name == "LIST" ? 4 : file.little(at + 4, 4);
        if (at + 8 + size > file.size()) {
            return Framing::cutAt(at);
        }
        at += 8 + size + size % 2;
    }
    return {};
}

Framing checkAvi(FileBytes& file, AVStream& stream) {
    if (const std::uint64_t size = file.little(4, 4); size == 0 || size == 0xFFFFFFFF) {
        return checkAviChunks(file);
    }
    // FFmpeg skips a chunk whose header is spoilt, though the index lists it.
    for (int i = 0; const AVIndexEntry* chunk = avformat_index_get_entry(&stream, i); ++i) {
        const auto at = static_cast<std::uint64_t>(chunk->pos);
        if (at >= file.size()) {
            return Framing::cutAt(at);
        }
        if (file.little(at + 4, 4) > static_cast<std::uint64_t>(chunk->size) + 1 ||
            std::isdigit(static_cast<int>(file.big(at, 1))) == 0) {
            // Where the first is amiss, so is the index.
            if (i > 0) {
                return Framing::brokenAt(at);
            }
            break;
        }
    }
    // Each gigabyte is a RIFF chunk of its own.
    for (std::uint64_t at = 0; at < file.size() && "RIFF"sv.starts_with(file.at(at, 4));) {
        const std::uint64_t size = file.little(at + 4, 4);
        // Some writers count the header too.
        if (at + std::max<std::uint64_t>(size, 8) > file.size()) {
            return Framing::cutAt(file.size());
        }
        at += 8 + size + size % 2;
    }
    return Framing::whole();
}

Framing checkProgramStream(FileBytes& file) {
    constexpr std::uint64_t endCode = 0x1B9;
    constexpr std::uint64_t packCode = 0x1BA;
    std::uint64_t code = 0;
    std::uint64_t at = 0;
    while (at + 4 <= file.size()) {
        const std::uint64_t found = file.big(at, 4);
        if (found < endCode || found > 0x1FF) {
            ++at; // Discs have filling between packs.
            continue;
        }
        code = found;
        const bool mpeg2 = file.big(at + 4, 1) >> 6 == 1;
        const std::uint64_t size = code == endCode    ? 4
                                   : code != packCode ? 6 + file.big(at + 4, 2)
                                   : mpeg2            ? 14 + file.big(at + 13, 1) % 8
                                                      : 12;
        if (at + size > file.size()) {
            return Framing::cutAt(at);
        }
        at += size;
    }
    return code == endCode    ? Framing::whole()
           : code == packCode ? Framing::cutAt(at)
                              : Framing{.openEnds = {file.size()}};
}

Framing checkFlv(FileBytes& file) {
    for (std::uint64_t at = file.big(5, 4) + 4; at < file.size();) {
        const std::uint64_t type = file.big(at, 1) % 32;
        if (type != 8 && type != 9 && type != 18) { // Sound, video or a script.
            return file.at(at, 3) == "FLV" ? Framing{} : Framing::brokenAt(at);
        }
        const std::uint64_t end = at + 11 + file.big(at + 1, 3) + 4;
        if (end > file.size()) {
            return Framing::cutAt(at);
        }
        at = end;
    }
    constexpr std::string_view key = "\0\x08"
                                     "filesize\0"sv;
    const std::size_t place = file.at(0, 4096).find(key);
    const double stated = place == std::string_view::npos
                              ? 0
                              : std::bit_cast<double>(file.big(place + key.size(), 8));
    return stated > static_cast<double>(file.size()) ? Framing::cutAt(file.size())
                                                     : Framing{.statesEnd = stated > 0};
}

/// Objects are known here by the first four bytes of their GUIDs.
Framing checkAsf(FileBytes& file) {
    constexpr std::uint64_t fileProperties = 0x8CABDCA1;
    constexpr std::uint64_t simpleIndex = 0x33000890;
    const std::uint64_t data = std::min(file.little(16, 8), file.size());
    for (std::uint64_t at = 30; at < data;
         at = endOf(file, at, 0, std::max<std::uint64_t>(file.little(at + 16, 8), 24))) {
        if (file.little(at, 4) == fileProperties) {
            // A broadcast states no length, but its packets have one size, up to any index.
            const bool broadcast = file.little(at + 88, 1) % 2 == 1;
            const std::uint64_t packet = std::max<std::uint64_t>(file.little(at + 92, 4), 1);
            std::uint64_t end = data + 50;
            while (end + packet <= file.size() && file.little(end, 4) != simpleIndex) {
                end += packet;
            }
            constexpr std::uint64_t endMarkBytes = 12;
            const bool cut =
                broadcast ? end + endMarkBytes < file.size() && file.little(end, 4) != simpleIndex
                          : endOf(file, data, 0, file.little(data + 16, 8)) > file.size();
            return cut ? Framing::cutAt(end) : Framing{.statesEnd = !broadcast};
        }
    }
    return {};
}

/// RFC 3533.
Framing checkOgg(FileBytes& file) {
    std::map<std::uint64_t, std::uint64_t> nextPageOfOpenStream;
    for (std::uint64_t at = 0; at < file.size();) {
        if (nextPageOfOpenStream.empty() && at > 0 && file.at(at, 4) != "OggS") {
            break;
        }
        const std::uint64_t segments = file.big(at + 26, 1);
        std::uint64_t size = 27 + segments;
        for (const char length : file.at(at + 27, segments)) {
            size += static_cast<std::uint8_t>(length);
        }
        if (at + size > file.size()) {
            return Framing::cutAt(at);
        }
        std::string page(file.at(at, size));
        page.replace(22, 4, 4, '\0');
        if (av_crc(av_crc_get_table(AV_CRC_32_IEEE), 0,
                   reinterpret_cast<const std::uint8_t*>(page.data()),
                   page.size()) != file.big(at + 22, 4)) {
            return Framing::brokenAt(at, "a checksum fails");
        }
        const std::uint64_t number = file.little(at + 18, 4);
        const auto stream = nextPageOfOpenStream.try_emplace(file.little(at + 14, 4), number).first;
        // One who joins a broadcast gets its headers, and then the pages of the moment.
        constexpr std::uint64_t headerPages = 3;
        if (stream->second != number && stream->second > headerPages) {
            return Framing::brokenAt(at, "some of its pages are lost");
        }
        stream->second = number + 1;
        if ((page[5] & 4) != 0) {
            nextPageOfOpenStream.erase(stream);
        }
        at += size;
    }
    return nextPageOfOpenStream.empty() ? Framing::whole() : Framing::cutAt(file.size());
}

/// SMPTE 377: keys, lengths and values, of which the footer is one.
Framing checkMxf(FileBytes& file) {
    constexpr std::string_view anyKey = "\x06\x0E\x2B\x34";
    constexpr std::string_view footerKey = "\x0D\x01\x02\x01\x01\x04";
    for (std::uint64_t at = file.at(0, 65536 + 4).find(anyKey); at < file.size();) {
        if (file.at(at + 8, footerKey.size()) == footerKey) {
            return Framing::whole();
        }
        const std::uint64_t first = file.big(at + 16, 1);
        const std::size_t more = first < 0x80 ? 0 : first - 0x80;
        if (!anyKey.starts_with(file.at(at, 4)) || more > 8) {
            return Framing::brokenAt(at);
        }
        at = endOf(file, at, 17 + more, more == 0 ? first : file.big(at + 17, more));
    }
    return Framing::cutAt(file.size());
}

/// It ends with the distance back to its index.
Framing checkNut(FileBytes& file) {
    constexpr std::uint64_t indexCode = 0x4E58DD672F23E64E;
    const std::uint64_t back = file.big(file.size() - 12, 8);
    return back <= file.size() && file.big(file.size() - back, 8) == indexCode
               ? Framing::whole()
               : Framing::brokenAt(file.size(), "the index at its end is missing");
}

Framing checkIvf(FileBytes& file) {
    const std::uint64_t firstStamp = file.little(36, 8);
    std::uint64_t frames = 0;
    std::uint64_t span = 0;
    std::uint64_t longestStep = 1;
    for (std::uint64_t at = 32; at < file.size(); ++frames) {
        const std::uint64_t end = at + 12 + file.little(at, 4);
        if (end > file.size()) {
            return Framing::cutAt(at);
        }
        const std::uint64_t before = std::exchange(span, file.little(at + 4, 8) - firstStamp);
        longestStep = std::max(longestStep, span - before);
        at = end;
    }
    const std::uint64_t stated = file.little(24, 4);
    if (stated == 0 || stated == 0xFFFFFFFF) {
        return {};
    }
    // Writers differ on whether it counts frames or ticks.
    return stated <= frames || (stated > span && stated - span <= longestStep * 3 / 2)
               ? Framing::whole()
               : Framing::cutAt(file.size());
}

Framing checkY4m(FileBytes& file, const AVCodecParameters& codec) {
    const auto afterLine = [&](std::uint64_t at) {
        constexpr std::size_t longest = 1024;
        return at + std::min(file.at(at, longest).find('\n'), longest) + 1;
    };
    const int frameBytes = av_image_get_buffer_size(static_cast<AVPixelFormat>(codec.format),
                                                    codec.width, codec.height, 1);
    for (std::uint64_t at = afterLine(0); at < file.size() && frameBytes > 0;) {
        const std::uint64_t end = afterLine(at) + static_cast<std::uint64_t>(frameBytes);
        if (end > file.size()) {
            return Framing::cutAt(at);
        }
        at = end;
    }
    return {};
}

/// Every frame has one size, which the header of the first implies.
Framing checkDv(FileBytes& file, const AVCodecParameters& codec) {
    const std::string_view head = file.at(0, 480);
    const AVDVProfile* profile =
        av_dv_frame_profile(nullptr, reinterpret_cast<const std::uint8_t*>(head.data()),
                            static_cast<unsigned>(head.size()));
    const std::uint64_t rest = profile != nullptr && profile->height == codec.height
                                   ? file.size() % static_cast<std::uint64_t>(profile->frame_size)
                                   : 0;
    return rest > 0 ? Framing::cutAt(file.size() - rest) : Framing{};
}

Framing checkMotionJpeg(FileBytes& file) {
    const std::string_view tail =
        file.at(file.size() - std::min<std::uint64_t>(file.size(), 4096), 4096);
    const auto isFilling = [](char c) {
        return c == '\0' || c == '\r' || c == '\n' || (c >= ' ' && c <= '~');
    };
    const std::size_t end = tail.rfind("\xFF\xD9");
    return end != std::string_view::npos && std::ranges::all_of(tail.substr(end + 2), isFilling)
               ? Framing{}
               : Framing::cutAt(file.size());
}

Framing checkBareStream(FileBytes& file) {
    return file.at(file.size() - 3, 3) == "\0\0\1"sv ? Framing::cutAt(file.size())
                                                     : Framing{.openEnds = {file.size()}};
}

} // namespace

Framing checkFraming(const VideoInput& input, const AVFormatContext& container, AVStream& stream) {
    FileBytes file(input);
    const auto is = [&](const char* name) { return isContainer(container, name); };
    return is("matroska")       ? checkMatroska(file)
           : is("mov")          ? checkMovie(file, container)
           : is("avi")          ? checkAvi(file, stream)
           : is("mpegts")       ? checkTransportStream(file, stream.id)
           : is("mpeg")         ? checkProgramStream(file)
           : is("flv")          ? checkFlv(file)
           : is("asf")          ? checkAsf(file)
           : is("ogg")          ? checkOgg(file)
           : is("mxf")          ? checkMxf(file)
           : is("nut")          ? checkNut(file)
           : is("ivf")          ? checkIvf(file)
           : is("yuv4mpegpipe") ? checkY4m(file, *stream.codecpar)
           : is("dv")           ? checkDv(file, *stream.codecpar)
           : is("mjpeg")        ? checkMotionJpeg(file)
                                : checkBareStream(file);
}

} // namespace txs::io::video
