#include "rgb_maker.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

extern "C" {
#include <libavutil/display.h>
#include <libavutil/imgutils.h>
}

namespace txs::io::video {
namespace {

const std::int32_t* displayMatrix(const AVStream& stream) {
#if LIBAVCODEC_VERSION_MAJOR >= 61
    const AVPacketSideData* side =
        av_packet_side_data_get(stream.codecpar->coded_side_data,
                                stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    const std::uint8_t* bytes = side != nullptr ? side->data : nullptr;
#else
    const std::uint8_t* bytes =
        av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
    return reinterpret_cast<const std::int32_t*>(bytes);
}

bool swapsSides(int orientation) {
    return orientation >= 5;
}

/// The ffmpeg command turns the planes before it converts them wherever it can, and the order
/// shows in how the colours are spread.
bool turnsAsPlanes(const AVPixFmtDescriptor& format, int orientation) {
    return (format.flags & AV_PIX_FMT_FLAG_PLANAR) != 0 &&
           (!swapsSides(orientation) || format.log2_chroma_w == format.log2_chroma_h);
}

void ensureFrame(Owned<AVFrame>& frame, AVPixelFormat format, Size size) {
    if (!frame || frame->format != format || Size{frame->width, frame->height} != size) {
        frame = makeFrame(format, size);
    }
}

MutableImageView planeOf(const AVFrame& frame, int plane, const ImageFormat& format) {
    return {format, reinterpret_cast<std::byte*>(frame.data[plane]),
            static_cast<std::size_t>(frame.linesize[plane])};
}

} // namespace

int orientationOf(const AVStream& stream, const VideoNotice& notice) {
    const std::int32_t* matrix = displayMatrix(stream);
    const double angle = matrix != nullptr ? -av_display_rotation_get(matrix) : 0;
    if (matrix == nullptr || std::isnan(angle)) {
        return 1;
    }
    switch ((std::lround(angle) + 360) % 360) {
    case 0:
        return matrix[4] < 0 ? 4 : 1;
    case 90:
        return matrix[3] > 0 ? 5 : 6;
    case 180:
        return matrix[4] < 0 ? 3 : 2;
    case 270:
        return matrix[3] < 0 ? 7 : 8;
    default:
        notice("it asks to be turned by " + std::to_string(std::lround(angle)) +
               " degrees, which is no quarter turn, so it is read as it is stored");
        return 1;
    }
}

void RgbMaker::make(const AVFrame& picture, MutableImageView into) {
    Bench bench;
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
        bench = std::move(idle_.back());
        idle_.pop_back();
    }
    makeOn(bench, picture, into);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(bench));
}

void RgbMaker::makeOn(Bench& bench, const AVFrame& picture, MutableImageView into) const {
    const AVFrame* from = &picture;
    int remaining = orientation_;
    if (remaining != 1 &&
        turnsAsPlanes(*av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format)),
                      remaining)) {
        turnPlanes(picture, bench.turned);
        from = bench.turned.get();
        remaining = 1;
    }
    const AVPixelFormat rgb =
        into.format.type == SampleType::U8 ? AV_PIX_FMT_RGB24 : AV_PIX_FMT_RGB48;
    const ImageFormat format = swapsSides(remaining)
                                   ? into.format.resized({into.format.height, into.format.width})
                                   : into.format;
    // The scaler writes 16 pixels at a time, to aligned rows.
    const bool direct = remaining == 1 && format.width % 16 == 0 && into.stride % 16 == 0 &&
                        reinterpret_cast<std::uintptr_t>(into.data) % 16 == 0;
    if (direct) {
        const Owned<AVFrame> target = viewOf(into, rgb);
        bench.scaler.convert(*from, *target);
        return;
    }
    ensureFrame(bench.padded, rgb, format.size());
    bench.scaler.convert(*from, *bench.padded);
    input_.turn(planeOf(*bench.padded, 0, format), remaining, into);
}

void RgbMaker::turnPlanes(const AVFrame& picture, Owned<AVFrame>& turned) const {
    const auto format = static_cast<AVPixelFormat>(picture.format);
    const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
    const auto upright = [&](Size size) {
        return swapsSides(orientation_) ? Size{size.height, size.width} : size;
    };
    ensureFrame(turned, format, upright({picture.width, picture.height}));
    turned->colorspace = picture.colorspace;
    turned->color_range = picture.color_range;

    std::array<int, 4> pixelBytes{};
    av_image_fill_max_pixsteps(pixelBytes.data(), nullptr, layout);
    for (int plane = 0; plane < av_pix_fmt_count_planes(format); ++plane) {
        const bool chroma = plane == 1 || plane == 2;
        const auto shrunk = [&](int side, int shift) { return chroma ? -(-side >> shift) : side; };
        const ImageFormat stored{shrunk(picture.width, layout->log2_chroma_w),
                                 shrunk(picture.height, layout->log2_chroma_h),
                                 pixelBytes[static_cast<std::size_t>(plane)]};
        input_.turn(planeOf(picture, plane, stored), orientation_,
                    planeOf(*turned, plane, stored.resized(upright(stored.size()))));
    }
}

} // namespace txs::io::video
