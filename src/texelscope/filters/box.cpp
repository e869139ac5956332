#include <bit>

#include "filters/windows.hpp"
#define HWY_TARGET_INCLUDE "filters/box.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// It holds the sum of a window's row.
template <typename T> using RowSum = hwy::MakeWide<T>;

template <typename T> void widenRow(const std::byte* row, std::byte* wide, std::size_t samples) {
    forEachBlock<lanes<RowSum<T>>>(samples, [=](std::size_t i) HWY_ATTR {
        store(loadWidened<RowSum<T>>(reinterpret_cast<const T*>(row) + i),
              reinterpret_cast<RowSum<T>*>(wide) + i);
    });
}

/// Adds one row's sums to the totals and takes another's away, and then writes the means. It works
/// in whole vectors.
template <typename T, typename Total, typename Mean>
HWY_INLINE void slide(const std::byte* entering, const std::byte* leaving, std::byte* totals,
                      std::size_t samples, std::byte* output, const Mean& mean) {
    const auto sumsAt = [](const std::byte* row, std::size_t i) HWY_ATTR {
        const auto* sums = reinterpret_cast<const RowSum<T>*>(row) + i;
        if constexpr (sizeof(Total) == sizeof(RowSum<T>)) {
            return as<Total>(load(sums));
        } else {
            return loadWidened<Total>(sums);
        }
    };
    const auto next = [&](std::size_t i, T* to) HWY_ATTR {
        Total* at = reinterpret_cast<Total*>(totals) + i;
        const Vec<Total> total = load(at) + (sumsAt(entering, i) - sumsAt(leaving, i));
        store(total, at);
        storeNarrowed(mean(total), to);
    };
    std::size_t i = 0;
    for (; i + lanes<Total> <= samples; i += lanes<Total>) {
        next(i, reinterpret_cast<T*>(output) + i);
    }
    if (i < samples) {
        T last[lanes<Total>];
        next(i, last);
        std::copy_n(last, samples - i, reinterpret_cast<T*>(output) + i);
    }
}

/// For windows of under 256 bytes, whose totals fit 16 bits. Over that range, the product with the
/// rounded-up reciprocal is the exact quotient for each such odd square.
void slideSmall(const std::byte* entering, const std::byte* leaving, std::byte* totals,
                std::size_t samples, std::byte* output, int count) {
    using Total = std::uint16_t;
    const int shift = 31 - std::countl_zero(static_cast<std::uint32_t>(count));
    const auto reciprocal = all(static_cast<Total>(divideRoundingUp(1 << (16 + shift), count)));
    const auto half = all(static_cast<Total>(count / 2));
    slide<std::uint8_t, Total>(
        entering, leaving, totals, samples, output, [=](Vec<Total> total) HWY_ATTR {
            return as<std::int16_t>(
                hn::ShiftRightSame(hn::MulHigh(total + half, reciprocal), shift));
        });
}

/// For bytes in windows of under 10,000, where a float's error cannot reach a half.
void slideMiddling(const std::byte* entering, const std::byte* leaving, std::byte* totals,
                   std::size_t samples, std::byte* output, int count) {
    const Floats share = all(1 / static_cast<float>(count));
    slide<std::uint8_t, std::int32_t>(
        entering, leaving, totals, samples, output, [=](Vec<std::int32_t> total) HWY_ATTR {
            return hn::NearestInt(hn::ConvertTo(Tag<float>(), total) * share);
        });
}

/// The guess is the mean or one less, and the remainder says which. A total may pass 2^31, so the
/// guess is made from its half.
template <typename T>
void slideAny(const std::byte* entering, const std::byte* leaving, std::byte* totals,
              std::size_t samples, std::byte* output, int count) {
    const Floats share = all(2 / static_cast<float>(count));
    slide<T, std::int32_t>(
        entering, leaving, totals, samples, output, [=](Vec<std::int32_t> total) HWY_ATTR {
            const auto half = as<std::int32_t>(hn::ShiftRight<1>(as<std::uint32_t>(total)));
            const auto guess = nearest(hn::ConvertTo(Tag<float>(), half) * share - all(0.25F));
            return guess - hn::VecFromMask(Tag<std::int32_t>(),
                                           total - guess * all(count) > all(count / 2));
        });
}

void divideRow(const float* sums, float count, std::size_t samples, float* means) {
    forEachBlock<lanes<float>>(
        samples, [=](std::size_t i) HWY_ATTR { store(load(sums + i) / all(count), means + i); });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

void boxOfIntegers(const cpu::Patch& input, const Rect& strip, MutableImageView output,
                   int radius) {
    const ImageFormat& format = output.format;
    const bool bytes = format.type == SampleType::U8;
    const int count = (2 * radius + 1) * (2 * radius + 1);
    const auto widen =
        bytes ? TXS_DISPATCH(widenRow<std::uint8_t>) : TXS_DISPATCH(widenRow<std::uint16_t>);
    const auto slide = !bytes          ? TXS_DISPATCH(slideAny<std::uint16_t>)
                       : count < 256   ? TXS_DISPATCH(slideSmall)
                       : count < 10000 ? TXS_DISPATCH(slideMiddling)
                                       : TXS_DISPATCH(slideAny<std::uint8_t>);
    const std::size_t side = 2 * static_cast<std::size_t>(radius) + 1;
    const std::size_t samples = format.rowBytes() / bytesPerSample(format.type);
    const cpu::PaddedRows rows(input, strip, radius);
    const cpu::FoldAlong along(cpu::Fold::ofIntegers(cpu::Fold::Kind::Sum, bytes ? 2 : 4), side,
                               2 * format.pixelBytes(), 2 * format.rowBytes());
    const cpu::Lines wide(1, 2 * rows.bytes());
    const cpu::Lines totals(1, samples * sizeof(std::int32_t));
    // The last stands for the rows before the first, and holds zeros until it is needed.
    const cpu::Lines sums(side + 1, 2 * format.rowBytes());
    std::memset(totals.at(), 0, totals.stride());
    std::memset(sums.at(side), 0, sums.stride());
    std::size_t slot = 0;
    for (int y = -radius; y < strip.height + radius; ++y) {
        widen(rows.row(strip.y + y), wide.at(), rows.samples());
        along.run(wide.at(), sums.at(slot));
        const std::size_t next = slot == side ? 0 : slot + 1;
        slide(sums.at(slot), sums.at(y <= radius ? side : next), totals.at(), samples,
              output.row(std::max(y - radius, 0)), count);
        slot = next;
    }
}

void boxOfFloats(const cpu::Patch& input, const Rect& strip, MutableImageView output, int radius) {
    const std::size_t side = 2 * static_cast<std::size_t>(radius) + 1;
    const std::size_t bytes = output.format.rowBytes();
    const cpu::PaddedRows rows(input, strip, radius);
    const cpu::FoldAlong along(cpu::Fold::sumOfFloats(), side, output.format.pixelBytes(), bytes);
    cpu::FoldAcross across(cpu::Fold::sumOfFloats(), side, bytes, strip.y - radius);
    const cpu::Lines sums(1, bytes);
    const auto divide = TXS_DISPATCH(divideRow);
    for (int y = -radius; y < strip.height + radius; ++y) {
        along.run(rows.row(strip.y + y), across.next());
        across.take(y < radius ? nullptr : sums.at());
        if (y >= radius) {
            divide(sums.at<float>(), static_cast<float>(side * side), bytes / sizeof(float),
                   output.row<float>(y - radius));
        }
    }
}

std::vector<ShaderPass> boxPasses(SampleType type, int radius) {
    const int side = 2 * radius + 1;
    if (type == SampleType::F32) {
        return squarePasses(cpu::Fold::Kind::Sum, radius, type, static_cast<float>(side * side));
    }
    // A run's first window costs its side.
    const int length = std::max(side, 8);
    ShaderPass along{.file = "filter/box.glsl", .entry = "boxRun", .constants = {0}};
    ShaderPass across{.file = "filter/box.glsl", .entry = "boxRun", .constants = {1}};
    along.run = {length, 1};
    along.type = SampleType::U32;
    across.run = {1, length};
    along.taps = across.taps = 3;
    return {along, across};
}

void planBox(Planning& step) {
    const SampleType type = step.input().type;
    const int radius = step.whole("radius");
    const auto kernel = [=](std::span<const cpu::Patch> inputs, const Rect& area,
                            MutableImageView output) {
        const bool floats = type == SampleType::F32;
        const int width = cpu::widthInCache(2 * static_cast<std::size_t>(radius) + 2,
                                            (floats ? 1 : 2) * output.format.pixelBytes(), radius);
        cpu::forEachStrip(area, output, width, [&](const Rect& strip, MutableImageView part) {
            (floats ? boxOfFloats : boxOfIntegers)(inputs.front(), strip, part, radius);
        });
    };
    step.add(planOverWindow(step, radius, kernel, boxPasses(type, radius)));
}

} // namespace

Definition boxFilter() {
    return {.name = "box",
            .summary = "Takes the mean of a square window",
            .group = Group::Smooth,
            .words = "blur mean average uniform smooth",
            .parameters = {radiusParameter("of the window, in pixels", 100, 30)},
            .example = "radius=5",
            .symmetric = true,
            .plan = planBox};
}

} // namespace txs::filters
#endif
