#pragma once

#include "gl/device.hpp"
#include "gl/gpu_image.hpp"

namespace txs::gl {

/// The view may be reused as soon as this returns.
GpuImage upload(Device& device, ImageView image);

/// Blocks. Reuses the allocation of `into`.
void download(Device& device, const GpuImage& image, Image& into);
/// Blocks. The view has the image's format.
void download(Device& device, const GpuImage& image, MutableImageView into);

} // namespace txs::gl
