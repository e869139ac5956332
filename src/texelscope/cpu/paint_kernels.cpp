#include "cpu/paint_kernels.hpp"

#include <array>

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/paint_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// A vector of the repeated pixel, from its sample `first`.
template <typename T> Vec<T> repeated(const T* pixel, std::size_t channels, std::size_t first) {
    T samples[lanes<T>];
    // A division for each lane would take as long as filling a small shape.
    for (std::size_t lane = 0, channel = first % channels; lane < lanes<T>; ++lane) {
        samples[lane] = pixel[channel];
        channel = channel + 1 < channels ? channel + 1 : 0;
    }
    return load(samples);
}

template <typename T>
void fillVectors(MutableImageView image, std::span<const Span> spans, const void* value,
                 bool keepAlpha) {
    const T* pixel = static_cast<const T*>(value);
    const auto channels = static_cast<std::size_t>(image.format.channels);
    const std::size_t written = channels - (keepAlpha ? 1 : 0);
    // The stores overlap where a pixel does not divide the vector, so that one pattern serves.
    const std::size_t step = lanes<T> - lanes<T> % channels;
    const Vec<T> head = repeated(pixel, channels, 0);
    const Vec<T> tail = repeated(pixel, channels, channels - lanes<T> % channels);
    const Mask<T> alpha = alphaLanes<T>(image.format);
    const auto put = [&](Vec<T> pattern, T* at) HWY_ATTR {
        store(keepAlpha ? hn::IfThenElse(alpha, load(at), pattern) : pattern, at);
    };
    std::array<T, lanes<T>> firstSamples;
    store(head, firstSamples.data());
    for (const Span& span : spans) {
        T* row = image.row<T>(span.y) + static_cast<std::size_t>(span.begin) * channels;
        const std::size_t count = static_cast<std::size_t>(span.end - span.begin) * channels;
        if (count < lanes<T> && !keepAlpha) {
            std::memcpy(row, firstSamples.data(), count * sizeof(T));
            continue;
        }
        if (count >= lanes<T> && step > 0) {
            for (std::size_t i = 0; i + lanes<T> <= count; i += step) {
                put(head, row + i);
            }
            put(tail, row + count - lanes<T>);
            continue;
        }
        for (std::size_t i = 0; i < count; i += channels) {
            for (std::size_t channel = 0; channel < written; ++channel) {
                row[i + channel] = pixel[channel];
            }
        }
    }
}

template <typename T>
void copyAlphaVectors(const ImageFormat& format, const void* from, void* to, std::size_t pixels) {
    const T* source = static_cast<const T*>(from);
    T* target = static_cast<T*>(to);
    const auto channels = static_cast<std::size_t>(format.channels);
    const Mask<T> alpha = alphaLanes<T>(format);
    std::size_t i = 0;
    for (; i + lanes<T> <= pixels * channels; i += lanes<T>) {
        store(hn::IfThenElse(alpha, load(source + i), load(target + i)), target + i);
    }
    for (i += channels - 1; i < pixels * channels; i += channels) {
        target[i] = source[i];
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

void fillSpans(MutableImageView image, std::span<const Span> spans,
               std::span<const std::byte> pixel, bool keepAlpha) {
    TXS_DISPATCH_FOR(image.format.type, fillVectors)(image, spans, pixel.data(), keepAlpha);
}

void copyAlpha(const ImageFormat& format, const void* from, void* to, std::size_t pixels) {
    TXS_DISPATCH_FOR(format.type, copyAlphaVectors)(format, from, to, pixels);
}

} // namespace txs::cpu
#endif
