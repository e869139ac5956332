#pragma once

#include "core/recipe.hpp"
#include "gl/device.hpp"
#include "gl/gpu_image.hpp"
#include "gl/gpu_masks.hpp"

namespace txs::gl {

// These draw in place. A texture that another GpuImage shares is copied first, so the other
// never changes.

/// Sets the pixels inside any mask, or outside all of them.
void fill(Device& device, GpuImage& image, const GpuMasks& masks, const Fill& fill);

/// Copies `filtered` over `image` inside the masks. Grey is repeated across the colour channels.
void replaceInside(Device& device, GpuImage& image, const GpuImage& filtered,
                   const GpuMasks& masks);

/// u8 with 255 in any mask or, with `labels`, u16 with the mask's number from 1. Later ones win.
GpuImage drawMasks(Device& device, const GpuMasks& masks, Size frame, bool labels);

/// The union of the masks, with one patch for the whole of each tile.
std::shared_ptr<const RegionMask> uniteMasks(Device& device, const GpuMasks& masks, Size frame);

/// Likewise, of the pixels of which any colour channel is not zero. For up to four channels.
std::shared_ptr<const RegionMask> maskFromImage(Device& device, const GpuImage& image);

} // namespace txs::gl
