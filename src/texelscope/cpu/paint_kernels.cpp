#include "cpu/paint_kernels.hpp"

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/paint_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// All but less than a vector at the end. Stores that straddle cache lines take twice as long.
HWY_INLINE void fillAligned(std::uint8_t* row, std::size_t count, const std::uint8_t* pattern,
                            std::size_t stride) {
    constexpr std::size_t width = lanes<std::uint8_t>;
    store(load(pattern), row);
    std::size_t at = -reinterpret_cast<std::uintptr_t>(row) % width;
    const Vec<std::uint8_t> first = load(pattern + at);
    const Vec<std::uint8_t> second = load(pattern + at + width);
    const Vec<std::uint8_t> third = load(pattern + at + 2 * width);
    // The hardware cannot foresee the jump to a later row.
    prefetch(row, 4 * stride);
    prefetch(row + 64, 4 * stride);
    for (; at + 3 * width <= count; at += 3 * width) {
        store(first, row + at);
        store(second, row + at + width);
        store(third, row + at + 2 * width);
    }
    if (at + width <= count) {
        store(first, row + at);
    }
    if (at + 2 * width <= count) {
        store(second, row + at + width);
    }
}

void fillVectors(MutableImageView image, std::span<const Span> spans,
                 std::span<const std::byte> pixel) {
    constexpr std::size_t width = lanes<std::uint8_t>;
    const std::size_t size = pixel.size();
    // Enough of the repeated pixel for three vectors to start anywhere in the first.
    std::uint8_t pattern[4 * width];
    std::memcpy(pattern, pixel.data(), std::min(size, sizeof pattern));
    for (std::size_t done = size; done < sizeof pattern; done *= 2) {
        std::memcpy(pattern + done, pattern, std::min(done, sizeof pattern - done));
    }
    const bool repeatsInThree = size <= width && 3 * width % size == 0;
    // The stores overlap where a pixel does not divide the vector, so that one pattern serves.
    const std::size_t step = width - width % size;
    const Vec<std::uint8_t> head = load(pattern);
    const Vec<std::uint8_t> tail = load(pattern + (step > 0 ? size - width % size : 0));
    for (const Span& span : spans) {
        auto* row = image.row<std::uint8_t>(span.y) + static_cast<std::size_t>(span.begin) * size;
        const std::size_t count = static_cast<std::size_t>(span.end - span.begin) * size;
        if (count < width) {
            std::memcpy(row, pattern, count);
        } else if (repeatsInThree && count >= 6 * width) {
            fillAligned(row, count, pattern, image.stride);
            store(tail, row + count - width);
        } else if (step > 0) {
            for (std::size_t at = 0; at + width <= count; at += step) {
                store(head, row + at);
            }
            store(tail, row + count - width);
        } else {
            for (std::size_t at = 0; at < count; at += size) {
                std::memcpy(row + at, pixel.data(), size);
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
               std::span<const std::byte> pixel) {
    TXS_DISPATCH(fillVectors)(image, spans, pixel);
}

void copyAlpha(const ImageFormat& format, const void* from, void* to, std::size_t pixels) {
    TXS_DISPATCH_FOR(format.type, copyAlphaVectors)(format, from, to, pixels);
}

} // namespace txs::cpu
#endif
