#include "tallies.hpp"

#include <algorithm>
#include <cmath>

namespace txs::reference {
namespace {

double quantileOfSorted(const std::vector<double>& sorted, double fraction) {
    if (sorted.empty()) {
        return NAN;
    }
    const double place = static_cast<double>(sorted.size() - 1) * fraction;
    const long double low = sorted[static_cast<std::size_t>(std::floor(place))];
    const long double high = sorted[static_cast<std::size_t>(std::ceil(place))];
    const long double weight = place - std::floor(place);
    return static_cast<double>(low == high ? low : (1 - weight) * low + weight * high);
}

} // namespace

Tallies tallies(ImageView image, const Image* mask, std::span<const double> fractions) {
    Tallies all;
    for (int channel = 0; channel < image.format.channels; ++channel) {
        std::vector<double> samples;
        for (int y = 0; y < image.format.height; ++y) {
            for (int x = 0; x < image.format.width; ++x) {
                if (mask == nullptr || mask->view().row<std::uint8_t>(y)[x] != 0) {
                    samples.push_back(sampleAt(image, x, y, channel));
                }
            }
        }
        std::erase_if(samples, [](double sample) { return std::isnan(sample); });
        std::ranges::sort(samples);
        const auto zeros = static_cast<std::size_t>(std::ranges::count(samples, 0.0));
        all.push_back({samples.size(), samples.size() - zeros});
        for (const double fraction : fractions) {
            all.back().quantiles.push_back(quantileOfSorted(samples, fraction));
        }
    }
    return all;
}

Moments moments(const Image& mask) {
    Moments sums;
    for (int row = 0; row < mask.format().height; ++row) {
        for (int column = 0; column < mask.format().width; ++column) {
            if (mask.view().row<std::uint8_t>(row)[column] != 0) {
                const __uint128_t x = static_cast<unsigned>(column);
                const __uint128_t y = static_cast<unsigned>(row);
                sums = {sums.count + 1,  sums.x + x,      sums.y + y,
                        sums.xx + x * x, sums.xy + x * y, sums.yy + y * y};
            }
        }
    }
    return sums;
}

} // namespace txs::reference
