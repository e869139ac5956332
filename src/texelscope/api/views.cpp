#include <array>

#include <fmt/core.h>

#include "convert.hpp"

namespace texelscope {

using namespace txs::api;

namespace {

int channelCount(Channels channels) {
    constexpr std::array counts{1, 2, 3, 3, 4, 4};
    if (static_cast<std::size_t>(channels) >= counts.size()) {
        throw Error("the channel order is not one of texelscope::Channels");
    }
    return counts[static_cast<std::size_t>(channels)];
}

Channels channelsOf(const Arrangement& view) {
    if (view.shape.channels > 4) {
        throw Error("a Format has at most four channels; use the view's shape");
    }
    const std::array byCount{Channels::Grey, Channels::GreyAlpha,
                             view.blueFirst ? Channels::Bgr : Channels::Rgb,
                             view.blueFirst ? Channels::Bgra : Channels::Rgba};
    return byCount.at(static_cast<std::size_t>(view.shape.channels - 1));
}

RowOrder rowsOf(const Arrangement& view) {
    return view.strides.row < 0 ? RowOrder::BottomFirst : RowOrder::TopFirst;
}

/// `given` or, for 0, the bytes of `count` things that lie `apart`.
std::ptrdiff_t strideOr(std::size_t given, std::ptrdiff_t count, std::ptrdiff_t apart) {
    std::ptrdiff_t packed = 0;
    if (given > PTRDIFF_MAX || (given == 0 && __builtin_mul_overflow(count, apart, &packed))) {
        throw Error("the view's strides reach past any memory; give them in bytes, and none "
                    "negative");
    }
    return given != 0 ? static_cast<std::ptrdiff_t>(given) : packed;
}

} // namespace

Strides packedStrides(const ArrayShape& shape) {
    const auto sample = static_cast<std::ptrdiff_t>(
        translatingErrors([&] { return bytesPerSample(toEngine(shape.type)); }));
    const std::ptrdiff_t pixel = sample * shape.channels;
    return {pixel * shape.width * shape.height, pixel * shape.width, pixel, sample};
}

std::ptrdiff_t Arrangement::take(const ImageView& frames) {
    const Format& format = frames.format;
    shape = {frames.frames, format.height, format.width, channelCount(format.channels),
             format.type};
    blueFirst = format.channels == Channels::Bgr || format.channels == Channels::Bgra;
    const txs::ImageFormat checked = translatingErrors([&] { return toEngine(shape); });
    const bool planar = frames.layout == Layout::Planar && shape.channels > 1;
    strides = packedStrides(shape);
    const std::ptrdiff_t sample = strides.channel;
    strides.pixel = planar ? sample : strides.pixel;
    const std::ptrdiff_t rowBytes = strides.pixel * shape.width;
    strides.row = strideOr(frames.stride, 1, rowBytes);
    const std::ptrdiff_t plane = strideOr(0, shape.height, strides.row);
    strides.channel = planar ? strideOr(frames.planeStride, 1, plane) : sample;
    strides.frame = planar ? strideOr(frames.frameStride, shape.channels, strides.channel)
                           : strideOr(frames.frameStride, 1, plane);
    for (const std::ptrdiff_t stride : {strides.row, planar ? strides.channel : rowBytes,
                                        shape.frames > 1 ? strides.frame : rowBytes}) {
        if (stride < rowBytes) {
            throw Error(fmt::format("a stride of {} bytes is less than the {} in a row of {}",
                                    stride, rowBytes, describe(checked)));
        }
    }
    if ((strides.row | strides.channel | strides.frame |
         reinterpret_cast<std::intptr_t>(frames.data)) %
            sample !=
        0) {
        throw Error("the view's data and strides must be multiples of the size of a sample");
    }
    if (format.rows == RowOrder::TopFirst) {
        return 0;
    }
    strides.row = -strides.row;
    return plane + strides.row;
}

void Arrangement::take(const Texture& source) {
    shape.channels = channelCount(source.channels);
    strides.row = source.rows == RowOrder::BottomFirst ? -1 : 1;
    memory = Memory::Texture;
    blueFirst = source.channels == Channels::Bgr || source.channels == Channels::Bgra;
    texture = source.name;
}

Image::Image(const Format& format) : Image(MutableView(format, nullptr), nullptr) {}

Image::Image(const MutableView& frames, std::shared_ptr<const void> owner)
    : view_(frames), owner_(std::move(owner)) {
    if (!owner_) {
        view_ = {frames.shape, nullptr, packedStrides(frames.shape)};
        view_.blueFirst = frames.blueFirst && frames.shape.channels >= 3;
        view_.strides.row *= frames.strides.row < 0 ? -1 : 1;
        bytes_.resize(frames.shape.frames *
                      translatingErrors([&] { return toEngine(frames.shape).bytes(); }));
    }
}

MutableView Image::placed() const {
    MutableView frames = view_;
    if (!bytes_.empty()) {
        frames.data = const_cast<unsigned char*>(bytes_.data()) +
                      (view_.strides.row < 0 ? view_.strides.frame + view_.strides.row : 0);
    }
    return frames;
}

Format Image::format() const {
    return {view_.shape.width, view_.shape.height, channelsOf(view_), view_.shape.type,
            rowsOf(view_)};
}

Texture Image::texture() const {
    if (view_.memory != Memory::Texture) {
        throw Error("the image is not in a texture; upload it with a Gpu");
    }
    return {view_.texture, channelsOf(view_), rowsOf(view_)};
}

} // namespace texelscope
