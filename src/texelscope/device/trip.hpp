#pragma once

#include "device/device.hpp"

namespace txs::device {

/// A frame's masks, parted by whether the recipe applies to their regions. One that is spared
/// keeps the input's pixels, except where one that is processed overlaps it.
struct Zones {
    Zones() = default;
    /// None is spared.
    Zones(const Masks& masks) : all(masks), processed(masks) {}
    /// With a flag for each mask.
    Zones(const Masks& masks, const std::vector<bool>& isProcessed);

    Masks all;
    Masks processed;
    Masks spared;
};

Zones zonesOf(Device& device, std::span<const Region> regions, Size frame);

/// For a chain that is to change only part of a frame. Throws UsageError if it moves pixels.
void requireUnmoved(std::span<const FilterPlan> steps);

/// Takes a frame through a recipe: the chain, its limit to the zones, and the fill. Every face of
/// the product comes through here. `filtered` is the chain's result, if the caller has kept it.
Frame apply(Device& device, Frame frame, const Zones& zones, const RecipePlan& recipe,
            Frame filtered = {});

/// A chain's steps, after each `fit` among them has seen its input. The plans outlive it.
class FittedSteps {
public:
    FittedSteps(Device& device, const Frame& frame, std::span<const FilterPlan> planned,
                Stage stage);

    std::span<const FilterPlan> steps;

private:
    std::vector<FilterPlan> own_;
};

/// The same pixels on another device, by way of ordinary memory, or the frame itself on its own.
Frame transfer(Device& from, const Frame& frame, Device& to);
/// Likewise. Each mask is drawn and moved as a whole frame, so rasterize again if that is possible.
Masks transfer(Device& from, const Masks& masks, Device& to);

} // namespace txs::device
