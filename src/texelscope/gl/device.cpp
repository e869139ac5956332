#include "gl/device.hpp"

#include "gl/resources.hpp"

namespace txs::gl {

Device::Device(DeviceOptions options)
    : resources_(std::make_unique<Resources>(std::move(options))) {}

Device::~Device() = default;

const DriverInfo& Device::driver() const {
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

} // namespace txs::gl
