#pragma once

#include <gmock/gmock.h>

#include "core/region.hpp"
#include "gl/device.hpp"
#include "gl/transfer.hpp"
#include "support/images.hpp"

namespace txs::test {

/// A device whose frames are tiled past 64 pixels, and that takes a card's code paths.
class Gpu : public testing::Test {
protected:
    Image downloaded(const gl::GpuImage& image) {
        Image pixels;
        gl::download(device, image, pixels);
        return pixels;
    }

    gl::HeadlessContext context;
    gl::Device device{{.textureLimit = 64, .tuneForCard = true}};
};

inline Region rectangle(double left, double top, double right, double bottom) {
    return Region::polygon({{left, top}, {right, top}, {right, bottom}, {left, bottom}},
                           FillRule::Center);
}

} // namespace txs::test
