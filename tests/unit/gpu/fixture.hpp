#pragma once

#include <gmock/gmock.h>

#include "gl/device.hpp"
#include "support/images.hpp"

namespace txs::test {

/// A device whose frames are tiled past 64 pixels, and that takes a card's code paths.
class Gpu : public testing::Test {
protected:
    Image downloaded(const device::Frame& frame) {
        Image pixels(frame.format());
        device.download(frame, pixels.view());
        return pixels;
    }

    gl::HeadlessContext context;
    gl::Device device{{.threads = 3, .textureLimit = 64, .tuneForCard = true}};
};

} // namespace txs::test
