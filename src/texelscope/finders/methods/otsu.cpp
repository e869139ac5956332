#include "finders/levels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "finders/definition.hpp"

namespace txs::finders {
namespace {

/// Least significant first. 2^40 pixels of 16 bits need 272 bits.
using Limbs = std::array<std::uint64_t, 6>;

Limbs wideProduct(const std::array<__uint128_t, 3>& factors) {
    Limbs product{1};
    for (const __uint128_t factor : factors) {
        Limbs next{};
        for (std::size_t half = 0; half < 2; ++half) {
            const auto digit = static_cast<std::uint64_t>(factor >> (64 * half));
            __uint128_t carry = 0;
            for (std::size_t limb = half; limb < next.size(); ++limb, carry >>= 64) {
                carry += __uint128_t{product[limb - half]} * digit + next[limb];
                next[limb] = static_cast<std::uint64_t>(carry);
            }
        }
        product = next;
    }
    return product;
}

/// The variance between two classes is gap² / weight, times a constant.
struct ClassSplit {
    __uint128_t gap = 0;
    __uint128_t weight = 1;
    double rough =
        static_cast<double>(gap) * static_cast<double>(gap) / static_cast<double>(weight);

    [[nodiscard]] bool beats(const ClassSplit& other) const {
        if (std::abs(rough - other.rough) > 1e-12 * rough) {
            return rough > other.rough;
        }
        const Limbs ours = wideProduct({gap, gap, other.weight});
        const Limbs theirs = wideProduct({other.gap, other.gap, weight});
        return std::lexicographical_compare(theirs.rbegin(), theirs.rend(), ours.rbegin(),
                                            ours.rend());
    }
};

} // namespace

std::size_t otsuBin(std::span<const std::uint64_t> counts) {
    std::uint64_t count = 0;
    std::uint64_t sum = 0;
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        count += counts[bin];
        sum += counts[bin] * bin;
    }
    std::size_t bestBin = 0;
    ClassSplit best;
    std::uint64_t lowerCount = 0;
    std::uint64_t lowerSum = 0;
    for (std::size_t bin = 0; bin + 1 < counts.size(); ++bin) {
        if (counts[bin] == 0) {
            continue;
        }
        lowerCount += counts[bin];
        lowerSum += counts[bin] * bin;
        const ClassSplit split{__uint128_t{sum} * lowerCount - __uint128_t{lowerSum} * count,
                               __uint128_t{lowerCount} * (count - lowerCount)};
        if (split.beats(best)) {
            best = split;
            bestBin = bin;
        }
    }
    return bestBin;
}

Definition otsuFinder() {
    return {.name = "otsu",
            .summary = "Above Otsu's level, for objects that cover a fair share of the frame",
            .level = [](Plane& plane, const Settings&) {
                const LevelHistogram& bins = plane.histogram();
                return bins.levelOf(otsuBin(bins.counts));
            }};
}

} // namespace txs::finders
