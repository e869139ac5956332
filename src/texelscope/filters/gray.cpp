#include "core/error.hpp"
#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/gray.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

template <typename T> HWY_INLINE Vec<T> luma(Vec<T> red, Vec<T> green, Vec<T> blue) {
    if constexpr (isFloat<T>) {
        return (all(299.0F) * red + all(587.0F) * green + all(114.0F) * blue) / all(1000.0F);
    } else {
        return joinSlots<T>([&](auto slot) HWY_ATTR {
            const auto sum = all(299) * takeSlot<T, slot>(red) +
                             all(587) * takeSlot<T, slot>(green) +
                             all(114) * takeSlot<T, slot>(blue);
            const auto guess = nearest(hn::ConvertTo(Tag<float>(), sum) / all(1000.0F));
            if constexpr (sizeof(T) == 1) {
                return guess;
            } else {
                // A float cannot hold this sum, so the remainder settles the near ties.
                const auto rest = sum - guess * all(1000);
                const auto odd = guess & all(1);
                return guess - hn::VecFromMask(Tag<std::int32_t>(), rest + odd > all(500)) +
                       hn::VecFromMask(Tag<std::int32_t>(), rest - odd < all(-500));
            }
        });
    }
}

template <typename T, std::size_t Channels> HWY_INLINE void grayVector(const T* input, T* output) {
    Vec<T> red;
    Vec<T> green;
    Vec<T> blue;
    if constexpr (Channels == 3) {
        hn::LoadInterleaved3(Tag<T>(), input, red, green, blue);
        store(luma<T>(red, green, blue), output);
    } else {
        Vec<T> alpha;
        hn::LoadInterleaved4(Tag<T>(), input, red, green, blue, alpha);
        hn::StoreInterleaved2(luma<T>(red, green, blue), alpha, Tag<T>(), output);
    }
}

template <typename T, std::size_t Channels> void grayPixels(const cpu::Run& run) {
    const T* input = static_cast<const T*>(run.input);
    T* output = static_cast<T*>(run.output);
    T last[lanes<T> * Channels] = {};
    T result[lanes<T> * (Channels - 2)];
    const std::size_t rest = run.pixels % lanes<T>;
    const std::size_t whole = run.pixels - rest;
    std::copy_n(input + whole * Channels, rest * Channels, last);
    for (std::size_t x = 0; x <= whole; x += lanes<T>) {
        grayVector<T, Channels>(x < whole ? input + x * Channels : last,
                                x < whole ? output + x * (Channels - 2) : result);
    }
    std::copy_n(result, rest * (Channels - 2), output + whole * (Channels - 2));
}

template <typename T> void gray(const cpu::Run& run) {
    if (run.format.channels == 3) {
        grayPixels<T, 3>(run);
    } else if (run.format.channels == 4) {
        grayPixels<T, 4>(run);
    } else {
        std::memcpy(run.output, run.input, run.pixels * run.format.pixelBytes());
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

Definition grayFilter() {
    return {.name = "gray",
            .summary = "Turns colour to grey, as (299 R + 587 G + 114 B) / 1000",
            .plan = [](const FilterStep& step, const ImageFormat& input) {
                if (input.colorChannels() != 1 && input.colorChannels() != 3) {
                    throw Error("gray needs red, green and blue, and this image is " +
                                describe(input) + "; leave the filter out");
                }
                ImageFormat output = input;
                output.channels -= input.colorChannels() - 1;
                return pointPlan(step, output, TXS_DISPATCH_FOR(input.type, gray));
            }};
}

} // namespace txs::filters
#endif
