#include <algorithm>
#include <cmath>
#include <mutex>

#include "cpu/measure.hpp"

namespace txs::cpu {

device::Histogram histogram(ImageView image, const SpanMask& mask, double low, double high,
                            ThreadPool& pool) {
    constexpr std::size_t bins = device::histogramBins;
    const auto channels = static_cast<std::size_t>(image.format.channels);
    device::Histogram total(channels, std::vector<std::uint32_t>(bins));
    std::mutex mutex;
    const auto parts = static_cast<std::size_t>(pool.threads());
    pool.forEach(parts, [&](std::size_t part) {
        std::vector<std::uint32_t> counts(channels * bins);
        withAnySampleType(image.format.type, [&]<typename Sample>(Sample) {
            // In floats where they hold the samples, so that a shader puts each in the same bin.
            using Real = std::conditional_t<sizeof(Sample) <= 2 || std::is_same_v<Sample, float>,
                                            float, double>;
            const auto start = static_cast<Real>(low);
            const auto binsPerUnit = static_cast<Real>(high > low ? bins / (high - low) : 0);
            const auto binOf = [=](Real value) {
                return static_cast<std::size_t>(
                    std::min(Real{bins - 1}, std::max(Real{}, (value - start) * binsPerUnit)));
            };
            const std::size_t spans = mask.spans.size();
            for (std::size_t at = spans * part / parts; at < spans * (part + 1) / parts; ++at) {
                const Span& span = mask.spans[at];
                const Sample* sample =
                    image.row<Sample>(span.y) + static_cast<std::size_t>(span.begin) * channels;
                for (int x = span.begin; x < span.end; ++x) {
                    for (std::size_t channel = 0; channel < channels; ++channel, ++sample) {
                        const auto value = static_cast<Real>(*sample);
                        counts[channel * bins + binOf(value)] += std::isnan(value) ? 0U : 1U;
                    }
                }
            }
        });
        const std::lock_guard lock(mutex);
        for (std::size_t index = 0; index < counts.size(); ++index) {
            total[index / bins][index % bins] += counts[index];
        }
    });
    return total;
}

} // namespace txs::cpu
