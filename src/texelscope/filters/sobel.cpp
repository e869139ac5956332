#include "filters/built_in.hpp"
#define HWY_TARGET_INCLUDE "filters/sobel.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// Keeps two planes: the differences along the row, and the row smoothed.
template <typename T> void sobelAlong(const cpu::Strip& strip, const void* padded, void* kept) {
    const T* row = static_cast<const T*>(padded);
    auto* planes = static_cast<float*>(kept);
    const std::size_t samples = strip.samples;
    const std::size_t channels = strip.channels;
    const void* later = strip.laterInput;
    for (std::size_t i = 0; i < samples; i += lanes<float>) {
        prefetch(later, i * sizeof(T));
        const Floats left = loadFloats(row + i);
        const Floats middle = loadFloats(row + i + channels);
        const Floats right = loadFloats(row + i + 2 * channels);
        store(right - left, planes + i);
        store(left + right + (middle + middle), planes + samples + i);
    }
}

template <typename T>
void sobelAcross(const cpu::Strip& strip, const void* const* kept, const void* /*original*/,
                 void* output) {
    const auto* above = static_cast<const float*>(kept[0]);
    const auto* level = static_cast<const float*>(kept[1]);
    const auto* below = static_cast<const float*>(kept[2]);
    const std::size_t samples = strip.samples;
    const void* later = strip.laterOutput;
    for (std::size_t i = 0; i < samples; i += lanes<float>) {
        prefetch(later, i * sizeof(T));
        const Floats gx = load(above + i) + load(below + i) + all(2.0F) * load(level + i);
        const Floats gy = load(below + samples + i) - load(above + samples + i);
        storeFloats(hn::Sqrt(gx * gx + gy * gy), static_cast<T*>(output) + i);
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

Definition sobelFilter() {
    return {.name = "sobel",
            .summary = "Gives the size of each channel's gradient, from the 3x3 Sobel kernels",
            .group = Group::Detail,
            .words = "edges gradient outline",
            .tolerance = 1,
            .symmetric = true,
            .plan = [](Planning& step) {
                const SampleType type = step.input().type;
                step.add(windowPlan(
                    step, 1,
                    cpu::windowFilter({.keptBytesPerSample = 2 * sizeof(float),
                                       .alongRow = TXS_DISPATCH_FOR(type, sobelAlong),
                                       .acrossRows = TXS_DISPATCH_FOR(type, sobelAcross)})));
            }};
}

} // namespace txs::filters
#endif
