#include "finders/key_bins.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace txs::finders {

KeyBins KeyBins::of(const Plane& plane, std::uint32_t first, unsigned shift, bool magnitudes) {
    KeyBins all{first, shift};
    plane.eachTile(
        [=](const Plane::Searched& tile) {
            KeyBins own{first, shift, std::vector<Bin>(size)};
            tile.eachFinite([&](float sample) {
                own.least = std::min(own.least, sample);
                own.greatest = std::max(own.greatest, sample);
                const std::uint32_t key = sortKey(magnitudes ? std::abs(sample) : sample);
                if (const std::size_t bin = own.binOf(key); bin < size) {
                    ++own.bins[bin].count;
                    own.bins[bin].excess += key - own.keyOf(bin);
                }
            });
            return own;
        },
        [&](KeyBins own) {
            for (std::size_t bin = 0; bin < all.bins.size(); ++bin) {
                own.bins[bin].count += all.bins[bin].count;
                own.bins[bin].excess += all.bins[bin].excess;
            }
            all = {first, shift, std::move(own.bins), std::min(all.least, own.least),
                   std::max(all.greatest, own.greatest)};
        });
    all.bins.resize(size);
    return all;
}

double KeyBins::sumOf(std::size_t bin, double origin) const {
    const auto [count, excess] = bins[bin];
    if (count == 0) {
        return 0;
    }
    // A bin's floats have one exponent, and so are evenly spaced.
    const double start = fromSortKey(keyOf(bin));
    const double spacing = excess == 0 ? 0 : fromSortKey(keyOf(bin) + 1) - start;
    return static_cast<double>(count) * (start - origin) + static_cast<double>(excess) * spacing;
}

} // namespace txs::finders
