#include "core/image.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#include <fmt/core.h>

#include "core/huge_pages.hpp"

namespace txs {
namespace {

constexpr std::size_t cacheLine = 64;

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define TXS_EXACT_BLOCKS
#endif
#endif

#if defined(TXS_EXACT_BLOCKS) || defined(__SANITIZE_ADDRESS__)
// The sanitizer sees a read just past an image only if the block ends there.
std::byte* allocateLines(std::size_t bytes) {
    return static_cast<std::byte*>(::operator new (bytes, std::align_val_t{cacheLine}));
}

void releaseLines(std::byte* first) {
    ::operator delete (first, std::align_val_t{cacheLine});
}
#else
/// glibc does not fit an aligned block into the hole that one of its size has left, so a cache of
/// tiles would take several times its limit. The byte before the first says where the block starts.
std::byte* allocateLines(std::size_t bytes) {
    auto* block = static_cast<std::byte*>(::operator new(bytes + cacheLine));
    const std::size_t lead = cacheLine - reinterpret_cast<std::uintptr_t>(block) % cacheLine;
    block[lead - 1] = static_cast<std::byte>(lead);
    return block + lead;
}

void releaseLines(std::byte* first) {
    ::operator delete(first - std::to_integer<std::size_t>(first[-1]));
}
#endif

template <typename From, typename To> void castRows(ImageView from, MutableImageView to) {
    const std::size_t count = from.format.rowBytes() / sizeof(From);
    for (int y = 0; y < from.format.height; ++y) {
        std::transform(from.row<From>(y), from.row<From>(y) + count, to.row<To>(y),
                       [](From sample) { return static_cast<To>(sample); });
    }
}

/// Through a row of Numbers, so that each pair of types needs no code of its own.
void convertExactly(ImageView from, MutableImageView to) {
    std::vector<Number> values(from.format.rowBytes() / bytesPerSample(from.format.type));
    for (int y = 0; y < from.format.height; ++y) {
        withAnySampleType(from.format.type, [&]<typename From>(From) {
            std::transform(from.row<From>(y), from.row<From>(y) + values.size(), values.begin(),
                           valueOf<From>);
        });
        withAnySampleType(to.format.type, [&]<typename To>(To) {
            std::transform(values.begin(), values.end(), to.row<To>(y), toSample<To>);
        });
    }
}

} // namespace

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

void convertSamples(ImageView from, MutableImageView to) {
    if (from.format.type == to.format.type) {
        copyPixels(from, to);
    } else if (to.format.type == SampleType::F32 || to.format.type == SampleType::F64) {
        withAnySampleType(from.format.type, [&]<typename From>(From) {
            to.format.type == SampleType::F32 ? castRows<From, float>(from, to)
                                              : castRows<From, double>(from, to);
        });
    } else {
        convertExactly(from, to);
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

Image Image::copyOf(ImageView source, SampleType type) {
    Image image(source.format.retyped(type));
    convertSamples(source, image.view());
    return image;
}

void Image::reset(const ImageFormat& format) {
    if (!storage_ || format.bytes() > capacity_) {
        storage_.reset();
        storage_.reset(allocateLines(format.bytes()));
        capacity_ = format.bytes();
        preferHugePages(storage_.get(), capacity_);
    }
    format_ = format;
}

void Image::Release::operator()(std::byte* memory) const {
    releaseLines(memory);
}

double sampleAt(ImageView image, int x, int y, int channel) {
    return exactSampleAt(image, x, y, channel);
}

Number exactSampleAt(ImageView image, int x, int y, int channel) {
    const std::ptrdiff_t index = std::ptrdiff_t{x} * image.format.channels + channel;
    return withAnySampleType(image.format.type, [&]<typename Sample>(Sample) {
        return valueOf(image.row<Sample>(y)[index]);
    });
}

} // namespace txs
