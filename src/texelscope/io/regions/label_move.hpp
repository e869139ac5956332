#pragma once

#include <memory>
#include <optional>
#include <set>

#include "core/transform.hpp"
#include "io/regions/region_file.hpp"

namespace txs::io::region_io {

struct YoloSet;

/// How an image's pixels were moved, for the writers that keep what else its records hold.
struct LabelMove {
    Size from{};
    Size to{};
    Movement transform{};
    /// As it was read.
    std::shared_ptr<const RegionSet> before{};
    /// What is known of the keypoints of a YOLO file.
    const YoloSet* yolo = nullptr;
    /// The origins of the regions that have left the frame.
    std::set<std::uint64_t> gone{};

    /// It only takes the one frame to the other.
    [[nodiscard]] bool onlyScales() const;
    /// Left becomes right.
    [[nodiscard]] bool mirrors() const;
    /// With no noise in its last digits.
    [[nodiscard]] Point operator()(Point point) const;
    /// Nothing if it leaves the frame.
    [[nodiscard]] std::optional<Point> keypoint(Point point) const;
};

/// Its `before` on the new frame. A polygon that leaves it is cut off, and a region that is outside
/// is dropped. With `uprightBoxes`, a box that is turned becomes the box around that.
RegionSet movedSet(LabelMove move, bool uprightBoxes);

} // namespace txs::io::region_io
