#include "appearance.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <span>

extern "C" {
#include <libavutil/display.h>
}

#include "bitstream.hpp"

namespace txs::io::video {
namespace {

using DisplayMatrix = std::array<std::int32_t, 9>;

std::span<const std::uint8_t> sideDataOf(const AVStream& stream, AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_MAJOR >= 61
    const AVPacketSideData* side = av_packet_side_data_get(
        stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, type);
    return {side != nullptr ? side->data : nullptr, side != nullptr ? side->size : 0};
#else
    std::size_t size = 0;
    const std::uint8_t* data = av_stream_get_side_data(&stream, type, &size);
    return {data, size};
#endif
}

std::optional<DisplayMatrix> matrixIn(std::span<const std::uint8_t> bytes) {
    DisplayMatrix matrix{};
    if (bytes.size() < sizeof matrix) {
        return std::nullopt;
    }
    std::memcpy(matrix.data(), bytes.data(), sizeof matrix);
    return matrix;
}

std::optional<DisplayMatrix> matrixOf(const AVFrame* picture) {
    const AVFrameSideData* side =
        picture != nullptr ? av_frame_get_side_data(picture, AV_FRAME_DATA_DISPLAYMATRIX) : nullptr;
    return side != nullptr ? matrixIn({side->data, side->size}) : std::nullopt;
}

long degreesOf(const DisplayMatrix& matrix) {
    const double angle = -av_display_rotation_get(matrix.data());
    return std::isnan(angle) ? 0 : std::lround(angle);
}

/// 1 where it is no quarter turn.
int orientationOf(const DisplayMatrix& matrix) {
    switch ((degreesOf(matrix) + 360) % 360) {
    case 0:
        return matrix[4] < 0 ? 4 : 1;
    case 90:
        return matrix[3] > 0 ? 5 : 6;
    case 180:
        return matrix[4] < 0 ? 3 : 2;
    case 270:
        return matrix[3] < 0 ? 7 : 8;
    default:
        return 1;
    }
}

/// Before 7.1, FFmpeg does not read them.
Margins marginsOf([[maybe_unused]] const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100)
    if (const auto sides = sideDataOf(stream, AV_PKT_DATA_FRAME_CROPPING); sides.size() >= 16) {
        const auto side = [&](int index) {
            constexpr std::uint32_t pastAnyFrame = 1 << 29;
            return static_cast<int>(std::min(AV_RL32(sides.data() + 4 * index), pastAnyFrame));
        };
        return {side(0), side(1), side(2), side(3)};
    }
#endif
    return {};
}

} // namespace

Rect Margins::within(Size size, int pixelFormat) const {
    const AVPixFmtDescriptor& layout = layoutOf(pixelFormat);
    const int across = -(1 << layout.log2_chroma_w);
    const int down = -(1 << layout.log2_chroma_h);
    const Rect kept{left & across, top & down, (size.width - left - right) & across,
                    (size.height - top - bottom) & down};
    return *this != Margins{} && kept.width > 0 && kept.height > 0
               ? kept
               : Rect{0, 0, size.width, size.height};
}

Appearance appearanceOf(const VideoInput& input, const AVStream& stream, const AVFrame* first) {
    const AVCodecParameters& codec = *stream.codecpar;
    const AVPixFmtDescriptor& layout = layoutOf(codec.format);
    Appearance appearance{.margins = marginsOf(stream)};
    std::optional<DisplayMatrix> matrix = matrixOf(first);
    matrix = matrix ? matrix : matrixIn(sideDataOf(stream, AV_PKT_DATA_DISPLAYMATRIX));
    if (input.orient && matrix) {
        appearance.orientation = orientationOf(*matrix);
        if (degreesOf(*matrix) % 90 != 0) {
            input.notice("it asks to be turned by " + std::to_string(degreesOf(*matrix)) +
                         " degrees, which is no quarter turn, so it is read as it is stored");
        }
    }
    const Rect kept = appearance.margins.within({codec.width, codec.height}, codec.format);
    const Size size = turned({kept.width, kept.height}, appearance.orientation);
    if (holdsGrey(layout, first) || h264TraitsOf(codec).grey) {
        appearance.format = {size.width, size.height, 1, greyTypeOf(layout)};
        appearance.greyBits = std::max(layout.comp[0].depth, 8);
    } else {
        appearance.format = {size.width, size.height, 3,
                             layout.comp[0].depth > 8 ? SampleType::U16 : SampleType::U8};
    }
    return appearance;
}

bool asksForAnotherTurn(const AVFrame& picture, const Appearance& appearance) {
    const std::optional<DisplayMatrix> matrix = matrixOf(&picture);
    return matrix && orientationOf(*matrix) != appearance.orientation;
}

bool holdsGrey(const AVPixFmtDescriptor& layout, const AVFrame* picture) {
    if ((layout.flags & AV_PIX_FMT_FLAG_PAL) == 0) {
        return layout.nb_components <= 2;
    }
    if (picture == nullptr || picture->format != AV_PIX_FMT_PAL8) {
        return false;
    }
    const auto colorAt = [&](std::uint32_t index) {
        return AV_RL32(picture->data[1] + std::size_t{4} * index) & 0xFFFFFF;
    };
    // QuickTime's runs from white to black.
    const bool falls = colorAt(0) != 0;
    for (std::uint32_t index = 0; index < 256; ++index) {
        if (colorAt(index) != (falls ? 255 - index : index) * 0x010101) {
            return false;
        }
    }
    return true;
}

SampleType greyTypeOf(const AVPixFmtDescriptor& layout) {
    return (layout.flags & AV_PIX_FMT_FLAG_FLOAT) != 0 ? SampleType::F32
           : layout.comp[0].depth > 8                  ? SampleType::U16
                                                       : SampleType::U8;
}

} // namespace txs::io::video
