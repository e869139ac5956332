#pragma once

#include <optional>

#include "card.hpp"

namespace binding {

/// Regions that never change, with their latest masks. Only the GIL guards those, so no lock can be
/// held across a fork.
struct Regions {
    explicit Regions(ts::RegionSet given) : set(std::move(given)) {}

    /// From anything that the package takes as `polygons`. `rule` is None, or replaces theirs.
    static std::shared_ptr<Regions> of(py::handle polygons, py::handle rule);

    // With the GIL, which they release to rasterize.
    ts::CpuMask maskFor(ts::Cpu& cpu, const ts::ArrayShape& shape);
    ts::CudaMask maskFor(const std::shared_ptr<Card>& card, const ts::ArrayShape& shape);

    const ts::RegionSet set;

private:
    template <typename Mask> struct Kept {
        int width = 0;
        int height = 0;
        std::optional<Mask> mask{};
    };

    Kept<ts::CpuMask> onHost_;
    Kept<ts::CudaMask> onCard_;
    std::shared_ptr<Card> card_;
};

/// Nothing for None.
std::optional<ts::FillRule> ruleOf(py::handle rule);

} // namespace binding
