#pragma once

#include "device/device.hpp"

namespace txs::cuda {

device::Kind kind();

} // namespace txs::cuda
