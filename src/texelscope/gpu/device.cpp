#include "gpu/device.hpp"

#include "gpu/resources.hpp"

namespace txs::gpu {

Device::Device(DeviceOptions options)
    : resources_(std::make_unique<Resources>(std::move(options))) {}

Device::~Device() = default;

const gl::DriverInfo& Device::driver() const {
    return resources_->driver;
}

Clock Device::clock() {
    return resources_->timer.clock();
}

bool Device::pollTimers() {
    return resources_->timer.poll();
}

void Device::finish() {
    do {
        glFinish();
    } while (pollTimers());
}

} // namespace txs::gpu
