#pragma once

#include "device/device.hpp"

namespace txs::device {

/// Takes a frame through a recipe: the chain, its limit to the masks, and the fill. Every face of
/// the product comes through here. `filtered` is the chain's result, if the caller has kept it.
Frame apply(Device& device, Frame frame, const Masks& masks, const RecipePlan& recipe,
            Frame filtered = {});

/// The same pixels on another device, by way of ordinary memory, or the frame itself on its own.
Frame transfer(Device& from, const Frame& frame, Device& to);

} // namespace txs::device
