#pragma once

#include <optional>

#include "array.hpp"

namespace binding {

/// Regions that never change, with their latest masks. Only the GIL guards those, so no lock can be
/// held across a fork.
struct Regions {
    explicit Regions(ts::RegionSet given) : set(std::move(given)) {}

    /// From anything that the package takes as `polygons`. `rule` is None, or replaces theirs.
    static std::shared_ptr<Regions> of(py::handle polygons, py::handle rule);

    /// On the device of those frames. With the GIL, which it releases to rasterize.
    ts::Mask maskFor(const Array& frames);

    const ts::RegionSet set;

private:
    struct Kept {
        int width = 0;
        int height = 0;
        std::shared_ptr<Card> card{};
        std::optional<ts::Mask> mask{};
    };

    Kept onHost_;
    Kept onCard_;
};

/// One call's polygons, on the device of its frames.
struct Placed {
    /// Vertices that are on the frames' card stay there. `firstFrame` is None, or the number of the
    /// first of `frames` in its stack.
    Placed(py::handle polygons, py::handle rule, Array& frames, py::handle firstFrame);

    std::shared_ptr<Regions> regions;
    std::optional<ts::Mask> mask;
};

/// Tells the frames where in their stack they are, if the regions need that.
void setFirstFrame(Array& frames, const ts::RegionSet& regions, py::handle firstFrame);

/// A copy, since converting an item can run code that changes a list.
py::tuple itemsOf(py::handle value);
/// Of an array, or of pairs.
ts::Ring ringOf(py::handle value);

inline constexpr std::array ruleNames{"opencv", "center", "coco"};
/// Nothing for None.
std::optional<ts::FillRule> ruleOf(py::handle rule);

} // namespace binding
