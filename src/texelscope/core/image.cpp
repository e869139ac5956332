#include "core/image.hpp"

#include <array>
#include <cstring>
#include <new>

#include <fmt/core.h>

#include "core/huge_pages.hpp"

namespace txs {
namespace {

constexpr std::align_val_t cacheLine{64};

} // namespace

std::string_view toString(SampleType type) {
    constexpr std::array<std::string_view, 3> names{"u8", "u16", "f32"};
    return names.at(static_cast<std::size_t>(type));
}

std::string describe(const ImageFormat& format) {
    constexpr std::array<const char*, 4> layouts{"grey", "grey+alpha", "RGB", "RGBA"};
    const std::string channels = format.channels > 4 || (format.dataChannels && format.channels > 1)
                                     ? fmt::format("{}-channel", format.channels)
                                     : layouts.at(static_cast<std::size_t>(format.channels - 1));
    return fmt::format("{}x{} {} {}", format.width, format.height, channels, toString(format.type));
}

void copyPixels(ImageView from, MutableImageView to) {
    if (from.contiguous() && to.contiguous()) {
        std::memcpy(to.data, from.data, from.format.bytes());
        return;
    }
    for (int y = 0; y < from.format.height; ++y) {
        std::memcpy(to.row(y), from.row(y), from.format.rowBytes());
    }
}

Image Image::zeros(const ImageFormat& format) {
    Image image(format);
    std::memset(image.storage_.get(), 0, format.bytes());
    return image;
}

Image Image::copyOf(ImageView source) {
    Image image(source.format);
    copyPixels(source, image.view());
    return image;
}

void Image::reset(const ImageFormat& format) {
    if (!storage_ || format.bytes() > capacity_) {
        storage_.reset();
        storage_.reset(static_cast<std::byte*>(::operator new(format.bytes(), cacheLine)));
        capacity_ = format.bytes();
        preferHugePages(storage_.get(), capacity_);
    }
    format_ = format;
}

void Image::Release::operator()(std::byte* memory) const {
    ::operator delete(memory, cacheLine);
}

double sampleAt(ImageView image, int x, int y, int channel) {
    const std::ptrdiff_t index = std::ptrdiff_t{x} * image.format.channels + channel;
    return withSampleType(image.format.type, [&]<typename Sample>(Sample) {
        return static_cast<double>(image.row<Sample>(y)[index]);
    });
}

} // namespace txs
