#include "filters/windows.hpp"
#define HWY_TARGET_INCLUDE "filters/pixelate.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// It holds the sum of a block's column.
template <typename T> using ColumnSum = std::conditional_t<isFloat<T>, double, std::int32_t>;

template <typename T> void addToColumns(const T* row, std::size_t samples, ColumnSum<T>* sums) {
    using Sum = ColumnSum<T>;
    std::size_t i = 0;
    for (; i + lanes<Sum> <= samples; i += lanes<Sum>) {
        store(load(sums + i) + loadWidened<Sum>(row + i), sums + i);
    }
    for (; i < samples; ++i) {
        sums[i] += row[i];
    }
}

template <typename T>
void pixelate(const cpu::Patch& input, const Rect& area, MutableImageView output, int size) {
    const auto channels = static_cast<std::size_t>(output.format.channels);
    const auto samplesIn = [=](int pixels) { return static_cast<std::size_t>(pixels) * channels; };
    const int left = area.x / size * size;
    const int right = std::min(divideRoundingUp(area.right(), size) * size, input.frame.width);
    const std::size_t samples = samplesIn(right - left);
    const cpu::Lines lines(2, samples * sizeof(ColumnSum<T>));
    auto* sums = lines.at<ColumnSum<T>>(0);
    T* means = lines.at<T>(1);
    for (int top = area.y / size * size; top < area.bottom(); top += size) {
        const int bottom = std::min(top + size, input.frame.height);
        std::memset(sums, 0, samples * sizeof *sums);
        for (int y = top; y < bottom; ++y) {
            addToColumns(input.at({left, y, 1, 1}).row<T>(0), samples, sums);
        }
        for (int x = left; x < right; x += size) {
            const int width = std::min(size, right - x);
            const std::size_t end = samplesIn(x - left + width);
            for (std::size_t first = samplesIn(x - left), c = 0; c < channels; ++c) {
                std::conditional_t<isFloat<T>, double, std::int64_t> total = 0;
                for (std::size_t i = first + c; i < end; i += channels) {
                    total += sums[i];
                }
                const double mean = static_cast<double>(total) / (width * (bottom - top));
                // Adding 2^52 rounds half to even.
                const auto sample = static_cast<T>(isFloat<T> ? mean : mean + 0x1p52 - 0x1p52);
                for (std::size_t i = first + c; i < end; i += channels) {
                    means[i] = sample;
                }
            }
        }
        for (int y = std::max(top, area.y); y < std::min(bottom, area.bottom()); ++y) {
            std::memcpy(output.row(y - area.y), means + samplesIn(area.x - left),
                        output.format.rowBytes());
        }
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

void planPixelate(Planning& step) {
    const SampleType type = step.input().type;
    const int size = step.whole("size");
    ShaderPass along{.file = "filter/pixelate.glsl", .entry = "alongRun"};
    along.run = {size, 1};
    along.type = type == SampleType::F32 ? type : SampleType::U32;
    ShaderPass across{.file = "filter/pixelate.glsl", .entry = "acrossRun"};
    across.run = {1, size};
    const auto kernel = [size, run = TXS_DISPATCH_FOR(type, pixelate)](
                            std::span<const cpu::Patch> inputs, const Rect& area,
                            MutableImageView output) { run(inputs.front(), area, output, size); };
    FilterPlan plan = planOverWindow(step, size - 1, kernel, {along, across});
    plan.period = size;
    step.add(std::move(plan));
}

} // namespace

Definition pixelateFilter() {
    return {.name = "pixelate",
            .summary = "Fills each square block with its mean",
            .group = Group::Smooth,
            .words = "mosaic blocks anonymize anonymise censor redact blur",
            .parameters = {{.name = "size",
                            .help = "a block's side, in pixels",
                            .defaultValue = 16,
                            .min = 1,
                            .max = 1024,
                            .sliderMin = 2,
                            .sliderMax = 64,
                            .whole = true}},
            .example = "size=12",
            .plan = planPixelate};
}

} // namespace txs::filters
#endif
