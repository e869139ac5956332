#pragma once

#include "gl/textures.hpp"

namespace txs::viewer {

/// Reads a few stored values back from the GPU, and keeps them until another area is asked for.
class PixelProbe {
public:
    /// The pixels of `area`, which lies within the image, as f32, which holds every sample exactly.
    ImageView read(const std::shared_ptr<const gl::GpuImage>& image, const Rect& area);

private:
    std::weak_ptr<const gl::GpuImage> image_;
    Rect area_;
    Image pixels_;
};

} // namespace txs::viewer
