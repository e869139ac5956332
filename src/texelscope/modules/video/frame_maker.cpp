#include "frame_maker.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

extern "C" {
#include <libavutil/imgutils.h>
}

namespace txs::io::video {
namespace {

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

/// The part of it that the container wants shown, as the ffmpeg command cuts it.
Owned<AVFrame> cropped(const AVFrame& picture, const Margins& margins) {
    Owned<AVFrame> part = own(av_frame_clone(&picture));
    const Rect kept = margins.within({picture.width, picture.height}, picture.format);
    part->crop_left = static_cast<std::size_t>(kept.x);
    part->crop_top = static_cast<std::size_t>(kept.y);
    part->crop_right = static_cast<std::size_t>(picture.width - kept.x - kept.width);
    part->crop_bottom = static_cast<std::size_t>(picture.height - kept.y - kept.height);
    require(av_frame_apply_cropping(part.get(), AV_FRAME_CROP_UNALIGNED), "crop these frames");
    return part;
}

/// Of a picture with planes of colour.
bool isColorless(const AVFrame& picture, const AVPixFmtDescriptor& layout) {
    const auto step = static_cast<std::size_t>(layout.comp[0].step);
    const auto rowBytes =
        static_cast<std::size_t>(AV_CEIL_RSHIFT(picture.width, layout.log2_chroma_w)) * step;
    for (const int plane : {1, 2}) {
        for (int y = 0; y < AV_CEIL_RSHIFT(picture.height, layout.log2_chroma_h); ++y) {
            const std::uint8_t* row =
                picture.data[plane] + std::ptrdiff_t{y} * picture.linesize[plane];
            if (std::memcmp(row, picture.data[1], step) != 0 ||
                std::memcmp(row, row + step, rowBytes - step) != 0) {
                return false;
            }
        }
    }
    return true;
}

/// A stream may change on the way, as where two are joined.
void requireGrey(const AVFrame& picture, SampleType type) {
    const AVPixFmtDescriptor& layout = layoutOf(picture.format);
    const bool planes = av_pix_fmt_count_planes(static_cast<AVPixelFormat>(picture.format)) >= 3 &&
                        (layout.flags & AV_PIX_FMT_FLAG_RGB) == 0;
    if (greyTypeOf(layout) != type ||
        !(holdsGrey(layout, &picture) || (planes && isColorless(picture, layout)))) {
        throw Error(
            "it starts as a grey video, and goes on in colour or at another depth; split it "
            "there with ffmpeg");
    }
}

/// From samples that are bits, indices, swapped or among others.
template <typename Sample> void unpackGrey(const AVFrame& picture, MutableImageView into) {
    const AVPixFmtDescriptor& layout = layoutOf(picture.format);
    const bool bits = layout.comp[0].depth == 1;
    const std::uint32_t black = picture.format == AV_PIX_FMT_MONOWHITE ? 1 : 0;
    std::array<const std::uint8_t*, 4> planes{picture.data[0], picture.data[1]};
    std::vector<std::uint32_t> row(static_cast<std::size_t>(picture.width));
    for (int y = 0; y < picture.height; ++y) {
        av_read_image_line2(row.data(), planes.data(), picture.linesize, &layout, 0, y, 0,
                            picture.width, static_cast<int>(picture.format == AV_PIX_FMT_PAL8),
                            sizeof(std::uint32_t));
        std::ranges::transform(row, into.row<Sample>(y), [&](std::uint32_t value) {
            return static_cast<Sample>(bits ? (value ^ black) * 255 : value);
        });
    }
}

} // namespace

void FrameMaker::make(const AVFrame& picture, MutableImageView into) {
    Bench bench;
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
        bench = std::move(idle_.back());
        idle_.pop_back();
    }
    const Owned<AVFrame> part =
        appearance_.margins != Margins{} ? cropped(picture, appearance_.margins) : nullptr;
    const AVFrame& shown = part ? *part : picture;
    into.format.channels == 1 ? makeGrey(bench, shown, into) : makeRgb(bench, shown, into);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(bench));
}

void FrameMaker::makeGrey(Bench& bench, const AVFrame& picture, MutableImageView into) const {
    const ImageFormat& upright = into.format;
    requireGrey(picture, upright.type);
    const AVPixFmtDescriptor& layout = layoutOf(picture.format);
    const AVPixelFormat grey = upright.type == SampleType::U8    ? AV_PIX_FMT_GRAY8
                               : upright.type == SampleType::U16 ? AV_PIX_FMT_GRAY16
                                                                 : AV_PIX_FMT_GRAYF32;
    MutableImageView plane = planeOf(picture, 0, upright.resized({picture.width, picture.height}));
    constexpr auto unusual = AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM;
    if ((layout.flags & unusual) != 0 || layout.comp[0].shift != 0 || picture.linesize[0] < 0 ||
        static_cast<std::size_t>(layout.comp[0].step) != upright.pixelBytes()) {
        ensureFrame(bench.rearranged, grey, plane.format.size());
        plane = planeOf(*bench.rearranged, 0, plane.format);
        upright.type == SampleType::U8    ? unpackGrey<std::uint8_t>(picture, plane)
        : upright.type == SampleType::U16 ? unpackGrey<std::uint16_t>(picture, plane)
                                          : unpackGrey<std::uint32_t>(picture, plane);
    }
    const Size stored = turned(upright.size(), appearance_.orientation);
    if (plane.format.size() != stored) {
        ensureFrame(bench.padded, grey, stored);
        bench.scaler.convert(*viewOf(plane, grey), *bench.padded);
        plane = planeOf(*bench.padded, 0, upright.resized(stored));
    }
    input_.turn(plane, appearance_.orientation, into);
}

void FrameMaker::makeRgb(Bench& bench, const AVFrame& picture, MutableImageView into) const {
    const AVFrame* from = &picture;
    int remaining = appearance_.orientation;
    if (remaining != 1 && turnsAsPlanes(layoutOf(picture.format), remaining)) {
        turnPlanes(picture, bench.rearranged);
        from = bench.rearranged.get();
        remaining = 1;
    }
    const AVPixelFormat rgb =
        into.format.type == SampleType::U8 ? AV_PIX_FMT_RGB24 : AV_PIX_FMT_RGB48;
    const ImageFormat format = into.format.resized(turned(into.format.size(), remaining));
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

void FrameMaker::turnPlanes(const AVFrame& picture, Owned<AVFrame>& into) const {
    const auto format = static_cast<AVPixelFormat>(picture.format);
    const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
    const auto upright = [&](Size size) { return turned(size, appearance_.orientation); };
    ensureFrame(into, format, upright({picture.width, picture.height}));
    into->colorspace = picture.colorspace;
    into->color_range = picture.color_range;

    std::array<int, 4> pixelBytes{};
    av_image_fill_max_pixsteps(pixelBytes.data(), nullptr, layout);
    for (int plane = 0; plane < av_pix_fmt_count_planes(format); ++plane) {
        const bool chroma = plane == 1 || plane == 2;
        const auto shrunk = [&](int side, int shift) { return chroma ? -(-side >> shift) : side; };
        const ImageFormat stored{shrunk(picture.width, layout->log2_chroma_w),
                                 shrunk(picture.height, layout->log2_chroma_h),
                                 pixelBytes[static_cast<std::size_t>(plane)]};
        input_.turn(planeOf(picture, plane, stored), appearance_.orientation,
                    planeOf(*into, plane, stored.resized(upright(stored.size()))));
    }
}

} // namespace txs::io::video
