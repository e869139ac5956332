#include "bitstream.hpp"

#include <algorithm>
#include <string>
#include <string_view>

extern "C" {
#include <libavutil/crc.h>
}

#include "io/bytes.hpp"

namespace txs::io::video {
namespace {

constexpr std::string_view startCode("\0\0\1", 3);

std::string_view textOf(const std::uint8_t* bytes, int size) {
    return {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)};
}

/// The bits of a NAL unit, and then zeros.
class UnitBits {
public:
    explicit UnitBits(std::string_view escaped) {
        for (std::size_t i = 0; i < escaped.size(); ++i) {
            if (i < 2 || escaped.substr(i - 2, 3) != std::string_view("\0\0\3", 3)) {
                bytes_ += escaped[i];
            }
        }
    }

    std::uint32_t take(int count) {
        std::uint32_t value = 0;
        for (; count > 0; --count, ++at_) {
            const auto byte =
                static_cast<std::uint8_t>(at_ / 8 < bytes_.size() ? bytes_[at_ / 8] : 0);
            value = value << 1 | ((byte >> (7 - at_ % 8)) & 1U);
        }
        return value;
    }

    /// An Exp-Golomb code.
    std::uint32_t number() {
        int zeros = 0;
        while (zeros < 31 && take(1) == 0) {
            ++zeros;
        }
        return (1U << zeros) - 1 + take(zeros);
    }

    void skipNumbers(std::uint32_t count) {
        for (; count > 0; --count) {
            number();
        }
    }

    /// Each 255 says that another follows.
    std::size_t sumOfBytes() {
        std::size_t sum = 0;
        for (std::uint32_t byte = 255; byte == 255; sum += byte) {
            byte = take(8);
        }
        return sum;
    }

    void skipBytes(std::size_t count) { at_ += 8 * count; }
    [[nodiscard]] bool ended() const { return at_ / 8 >= bytes_.size(); }

private:
    std::string bytes_;
    std::size_t at_ = 0;
};

/// After its header byte. Empty if there is none.
std::string_view firstSequenceSet(std::string_view extra) {
    if (extra.size() > 9 && extra[0] == 1) { // As in MP4.
        return (extra[5] & 0x1F) != 0 ? extra.substr(9) : std::string_view();
    }
    for (std::size_t at = 0; (at = extra.find(startCode, at)) != std::string_view::npos;) {
        at += startCode.size();
        if (at < extra.size() && (extra[at] & 0x1F) == 7) {
            return extra.substr(at + 1);
        }
    }
    return {};
}

bool startsSlice(AVCodecID codec, std::uint8_t header) {
    return codec == AV_CODEC_ID_HEVC ? header >> 1 < 32
                                     : (header & 0x1F) == 1 || (header & 0x1F) == 5;
}

/// Whether `holds` is true of a NAL unit in a packet. Only H.264 and HEVC have them.
template <typename Test>
bool anyUnit(const AVCodecParameters& codec, const AVPacket& packet, Test holds) {
    if (codec.codec_id != AV_CODEC_ID_H264 && codec.codec_id != AV_CODEC_ID_HEVC) {
        return false;
    }
    // As in MP4, each follows its length. Otherwise it follows a start code.
    const int lengthAt = codec.codec_id == AV_CODEC_ID_HEVC ? 21 : 4;
    const std::size_t lengthBytes = codec.extradata_size > lengthAt && codec.extradata[0] == 1
                                        ? 1U + (codec.extradata[lengthAt] & 3U)
                                        : 0;
    for (std::string_view rest = textOf(packet.data, packet.size); rest.size() > 4;) {
        const std::string_view unit =
            lengthBytes > 0
                ? rest.substr(lengthBytes, loadUnsigned(rest.data(), lengthBytes, std::endian::big))
                : rest.substr(0, rest.find(startCode));
        if (holds(unit)) {
            return true;
        }
        rest.remove_prefix(std::min(
            unit.size() + (lengthBytes > 0 ? lengthBytes : startCode.size()), rest.size()));
    }
    return false;
}

void skipScalingList(UnitBits& bits, int length) {
    for (std::uint32_t scale = 8; length > 0 && scale != 0; --length) {
        const std::uint32_t code = bits.number();
        scale = (code % 2 == 1 ? scale + (code + 1) / 2 : scale - code / 2) % 256;
    }
}

} // namespace

// ITU-T H.264, 7.3.2.1.1.
H264Traits h264TraitsOf(const AVCodecParameters& codec) {
    if (codec.codec_id != AV_CODEC_ID_H264) {
        return {};
    }
    UnitBits bits(firstSequenceSet(textOf(codec.extradata, codec.extradata_size)));
    H264Traits traits;
    const std::uint32_t profile = bits.take(24) >> 16;
    bits.skipNumbers(1);
    if (profile != 0 && profile != 66 && profile != 77 && profile != 88) {
        const std::uint32_t chroma = bits.number();
        traits.grey = chroma == 0;
        bits.take(chroma == 3 ? 1 : 0);
        bits.skipNumbers(2);
        bits.take(1);
        const int lists = bits.take(1) == 0 ? 0 : chroma == 3 ? 12 : 8;
        for (int list = 0; list < lists; ++list) {
            skipScalingList(bits, bits.take(1) == 0 ? 0 : list < 6 ? 16 : 64);
        }
    }
    bits.skipNumbers(1);
    if (const std::uint32_t counting = bits.number(); counting == 0) {
        bits.skipNumbers(1);
    } else if (counting == 1) {
        bits.take(1);
        bits.skipNumbers(2);
        bits.skipNumbers(std::min(bits.number(), 255U));
    }
    bits.skipNumbers(1);
    traits.allowsGaps = bits.take(1) == 1;
    return traits;
}

bool endsInSlice(AVCodecID codec, const AVPacket& packet) {
    const std::size_t last = textOf(packet.data, packet.size).rfind(startCode);
    if (last == std::string_view::npos) {
        return false;
    }
    // A packet's data is padded.
    return startsSlice(codec, packet.data[last + startCode.size()]);
}

bool endsInHeaders(AVCodecID codec, const AVPacket& packet) {
    if (codec != AV_CODEC_ID_MPEG1VIDEO && codec != AV_CODEC_ID_MPEG2VIDEO) {
        return false;
    }
    constexpr int lastSliceCode = 0xAF;
    constexpr int sequenceEndCode = 0xB7;
    const std::size_t last = textOf(packet.data, packet.size).rfind(startCode);
    const int code = last == std::string_view::npos ? 0 : packet.data[last + startCode.size()];
    return (code == 0 || code > lastSliceCode) && code != sequenceEndCode;
}

bool holdsWipedSlice(const AVCodecParameters& codec, const AVPacket& packet) {
    return anyUnit(codec, packet, [&](std::string_view unit) {
        // Zeros may fill up the end, and some cameras put start codes within a unit.
        const std::size_t more =
            unit.find_first_not_of('\0', unit.find(std::string_view("\0\0\0", 3)));
        return more != std::string_view::npos && unit[more] != 1 &&
               startsSlice(codec.codec_id, static_cast<std::uint8_t>(unit[0]));
    });
}

bool mayAskForTurn(const AVCodecParameters& codec, const AVPacket& packet) {
    if (codec.codec_id == AV_CODEC_ID_MJPEG) {
        return textOf(packet.data, packet.size).find("Exif") != std::string_view::npos;
    }
    return anyUnit(codec, packet, [&](std::string_view unit) {
        const bool hevc = codec.codec_id == AV_CODEC_ID_HEVC;
        if (unit.size() < 2 || (hevc ? unit[0] >> 1 != 39 : (unit[0] & 0x1F) != 6)) {
            return false;
        }
        UnitBits messages(unit.substr(hevc ? 2 : 1));
        constexpr std::size_t displayOrientation = 47;
        while (!messages.ended()) {
            if (messages.sumOfBytes() == displayOrientation) {
                return true;
            }
            messages.skipBytes(messages.sumOfBytes());
        }
        return false;
    });
}

// RFC 9043, 4.9: a slice ends with its size, a status and the parity that makes its CRC 0.
bool Ffv1Checksums::holdFor(const AVPacket& packet) {
    constexpr int footerBytes = 8;
    int end = packet.size;
    while (end > footerBytes && AV_RB24(packet.data + end - footerBytes) > 0) {
        end -= footerBytes + static_cast<int>(AV_RB24(packet.data + end - footerBytes));
    }
    // Only with such footers do the sizes lead back to the start.
    present_ = present_ || end == 0;
    return !present_ || av_crc(av_crc_get_table(AV_CRC_32_IEEE), 0, packet.data,
                               static_cast<std::size_t>(packet.size)) == 0;
}

PictureCounter::PictureCounter(const AVCodecParameters& codec)
    : codec_(own(avcodec_alloc_context3(nullptr))) {
    require(avcodec_parameters_to_context(codec_.get(), &codec), "start the decoder");
    if (codec.codec_id == AV_CODEC_ID_H264 || codec.codec_id == AV_CODEC_ID_HEVC) {
        parser_.reset(allocated(av_parser_init(codec.codec_id)));
        parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
    }
}

int PictureCounter::usualStep() const {
    switch (codec_->codec_id) {
    case AV_CODEC_ID_H264:
        return 2;
    case AV_CODEC_ID_HEVC:
    case AV_CODEC_ID_MPEG1VIDEO:
    case AV_CODEC_ID_MPEG2VIDEO:
        return 1;
    default:
        return 0;
    }
}

std::int64_t PictureCounter::count(const AVPacket& packet) {
    if (!parser_) {
        return usualStep() > 0 ? countMpeg2(packet) : 0;
    }
    std::uint8_t* same = nullptr;
    int size = 0;
    av_parser_parse2(parser_.get(), codec_.get(), &same, &size, packet.data, packet.size,
                     AV_NOPTS_VALUE, AV_NOPTS_VALUE, -1);
    return parser_->output_picture_number;
}

// ITU-T H.262, 6.3.9: a picture's temporal reference counts from the start of its group.
std::int64_t PictureCounter::countMpeg2(const AVPacket& packet) {
    const std::string_view bytes = textOf(packet.data, packet.size);
    for (std::size_t at = 0; (at = bytes.find(startCode, at)) != std::string_view::npos;) {
        at += startCode.size();
        if (packet.data[at] == 0xB8) {
            groupStart_ = highest_ + 1;
        } else if (packet.data[at] == 0) {
            const std::int64_t place = groupStart_ + (AV_RB16(packet.data + at + 1) >> 6);
            highest_ = std::max(highest_, place);
            return place;
        }
    }
    return highest_;
}

} // namespace txs::io::video
