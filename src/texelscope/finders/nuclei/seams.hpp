#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/span_mask.hpp"
#include "finders/nuclei/mask_samples.hpp"

namespace txs::finders {

/// A clump of nuclei, cut into more pieces than it has nuclei, and the seams between those.
class Clump {
public:
    /// Sums over a piece's pixels, which add up when pieces join.
    struct Sums {
        double area = 0;
        double x = 0;
        double y = 0;
        double xx = 0;
        double xy = 0;
        double yy = 0;
        double light = 0;
        double squares = 0;

        /// By how many pixels it falls short of the ellipse with its moments. A waist adds to that.
        [[nodiscard]] double dent() const;
        /// That ellipse's shorter axis over its longer.
        [[nodiscard]] double roundness() const;
    };
    /// The sides of pixels that two pieces share.
    struct Seam {
        double upright = 0;
        double level = 0;
        /// The sum of the darker pixel at each.
        double light = 0;
    };
    /// For each piece, by its neighbour.
    using Seams = std::vector<std::map<std::uint32_t, Seam>>;

    /// The pieces that look like one nucleus.
    struct Group {
        std::vector<std::uint32_t> pieces{};
        Sums sums{};
    };

    Clump() = default;
    /// The first plane of the clump's `signal` is near 0 in the background.
    Clump(std::vector<SpanMask> pieces, const MaskSamples& signal);

    /// `usualArea` is that of the frame's nuclei.
    [[nodiscard]] std::vector<Group> groups(double usualArea) const;
    [[nodiscard]] SpanMask pixelsOf(const Group& group) const;

private:
    std::vector<SpanMask> pieces_;
    std::vector<Sums> sums_;
    Seams seams_;
};

} // namespace txs::finders
