#include "core/error.hpp"
#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/gray.cpp"
#include <hwy/foreach_target.h>

#include "cpu/byte_blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats luma(Floats red, Floats green, Floats blue) {
    return (all(299.0F) * red + all(587.0F) * green + all(114.0F) * blue) / all(1000.0F);
}

/// In 16 bits. The guess is at most 3.4 too low and 0.4 too high, so what is left of the true sum
/// is small enough to be found modulo 2^16.
HWY_INLINE Vec<std::uint16_t> luma(Vec<std::uint16_t> red, Vec<std::uint16_t> green,
                                   Vec<std::uint16_t> blue) {
    const auto word = [](std::uint16_t value) HWY_ATTR { return all(value); };
    const auto guess = hn::MulHigh(red, word(19595)) + hn::MulHigh(green, word(38470)) +
                       hn::MulHigh(blue, word(7471));
    const auto rest =
        word(299) * red + word(587) * green + word(114) * blue - word(1000) * guess + word(500);
    const auto thousands = hn::ShiftRight<9>(hn::MulHigh(rest, word(33555)));
    return hn::AndNot(hn::IfThenElseZero(rest == thousands * word(1000), word(1)),
                      guess + thousands);
}

/// Of bytes, in 16 bits. Weights in 256ths are off by under 0.46, so the result is their floor or
/// the next, and what is left of the true sum is small enough to be found modulo 2^16.
HWY_INLINE Vec<std::uint16_t> lumaOfBytes(Vec<std::uint16_t> red, Vec<std::uint16_t> green,
                                          Vec<std::uint16_t> blue) {
    const auto word = [](std::uint16_t value) HWY_ATTR { return all(value); };
    const auto guess = hn::ShiftRight<8>(word(77) * red + word(150) * green + word(29) * blue);
    const auto rest = word(299) * red + word(587) * green + word(114) * blue - word(1000) * guess;
    const auto up = as<std::int16_t>(rest + (guess & word(1))) > all<std::int16_t>(500);
    return guess - as<std::uint16_t>(hn::VecFromMask(Tag<std::int16_t>(), up));
}

HWY_INLINE Vec<std::uint8_t> luma(Vec<std::uint8_t> red, Vec<std::uint8_t> green,
                                  Vec<std::uint8_t> blue) {
    const auto even = [](auto bytes)
                          HWY_ATTR { return as<std::uint16_t>(bytes) & all<std::uint16_t>(0xFF); };
    const auto odd = [](auto bytes)
                         HWY_ATTR { return hn::ShiftRight<8>(as<std::uint16_t>(bytes)); };
    return as<std::uint8_t>(lumaOfBytes(even(red), even(green), even(blue)) |
                            hn::ShiftLeft<8>(lumaOfBytes(odd(red), odd(green), odd(blue))));
}

/// Among three blocks, each lane has a colour in just one. So blends gather a colour, and one
/// shuffle sorts it, which for integers takes three fifths of LoadInterleaved3's work.
template <typename T>
HWY_INLINE void loadColors(const T* input, Vec<T>& red, Vec<T>& green, Vec<T>& blue) {
    if constexpr (isFloat<T>) {
        hn::LoadInterleaved3(Tag<T>(), input, red, green, blue);
    } else {
        constexpr std::size_t side = blockBytes / sizeof(T);
        // For each colour: the order of its lanes, and those that it has in the second block and
        // the third.
        static constexpr auto tables = [] {
            std::array<std::array<std::array<std::uint8_t, blockBytes>, 3>, 3> made{};
            for (std::size_t byte = 0; byte < 3 * blockBytes; ++byte) {
                const std::size_t sample = byte / sizeof(T);
                auto& own = made[sample % 3];
                own[0][sample / 3 * sizeof(T) + byte % sizeof(T)] =
                    static_cast<std::uint8_t>(byte % blockBytes);
                if (sample >= side) {
                    own[sample / side][byte % blockBytes] = 0xFF;
                }
            }
            return made;
        }();
        constexpr std::size_t offsets[] = {0, 3 * blockBytes, 6 * blockBytes, 9 * blockBytes};
        const auto* bytes = reinterpret_cast<const std::byte*>(input);
        const auto first = loadBlocks(bytes, offsets);
        const auto second = loadBlocks(bytes + blockBytes, offsets);
        const auto third = loadBlocks(bytes + 2 * blockBytes, offsets);
        const auto color = [&](std::size_t index) HWY_ATTR {
            const auto table = [&](std::size_t which) HWY_ATTR {
                return hn::LoadDup128(Tag<std::uint8_t>(), tables[index][which].data());
            };
            return as<T>(hn::TableLookupBytes(
                hn::IfThenElse(hn::MaskFromVec(table(2)), third,
                               hn::IfThenElse(hn::MaskFromVec(table(1)), second, first)),
                table(0)));
        };
        red = color(0);
        green = color(1);
        blue = color(2);
    }
}

template <typename T, std::size_t Channels>
HWY_INLINE void grayVector(const T* input, T* output, std::size_t lead, bool stream) {
    for (std::size_t line = 0; line < Channels * sizeof(Vec<T>); line += 64) {
        prefetch(input, lead + line);
    }
    Vec<T> red;
    Vec<T> green;
    Vec<T> blue;
    if constexpr (Channels == 3) {
        loadColors(input, red, green, blue);
        store(luma(red, green, blue), output, stream);
    } else {
        Vec<T> alpha;
        hn::LoadInterleaved4(Tag<T>(), input, red, green, blue, alpha);
        hn::StoreInterleaved2(luma(red, green, blue), alpha, Tag<T>(), output);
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
    const std::size_t lead = run.lead;
    const bool stream = streamsOutput(run);
    for (std::size_t x = 0; x < run.pixels; x += lanes<T>) {
        grayVector<T, Channels>(x < whole ? input + x * Channels : last,
                                x < whole ? output + x * (Channels - 2) : result, lead,
                                stream && x < whole);
    }
    std::copy_n(result, rest * (Channels - 2), output + whole * (Channels - 2));
}

template <typename T> void gray(const cpu::Run& run) {
    if (run.format.channels == 3) {
        grayPixels<T, 3>(run);
    } else if (run.format.channels == 4) {
        grayPixels<T, 4>(run);
    } else {
        std::memmove(run.output, run.input, run.pixels * run.format.pixelBytes());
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
            .group = Group::Color,
            .words = "grey grayscale greyscale monochrome luminance desaturate",
            .plan = [](Planning& step) {
                const ImageFormat input = step.input();
                if (input.colorChannels() != 1 && input.colorChannels() != 3) {
                    throw Error("gray needs red, green and blue, and this image is " +
                                describe(input) + "; leave the filter out");
                }
                FilterPlan plan = onePass(step, {.point = TXS_DISPATCH_FOR(input.type, gray)});
                plan.output.channels -= input.colorChannels() - 1;
                step.add(std::move(plan));
            }};
}

} // namespace txs::filters
#endif
