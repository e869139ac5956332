#pragma once

#include "viewer/background/results.hpp"

namespace txs::viewer {

/// Reads a few stored values back from the GPU, and keeps them until another area is asked for.
class PixelProbe {
public:
    /// The pixels of `area`, which lies within one of the results' images, in a type that holds
    /// them. Of a large picture they are those of full resolution, or else there are none.
    ImageView read(const Results& results, const std::shared_ptr<const gl::GpuImage>& image,
                   const Rect& area);

    /// After a read of a large picture: the missing ones among them, in the area's own positions.
    [[nodiscard]] const MissingSamples& missing() const { return missing_; }

private:
    std::weak_ptr<const gl::GpuImage> image_;
    Rect area_;
    Image pixels_;
    MissingSamples missing_;
};

} // namespace txs::viewer
