#pragma once

#include "gl/device.hpp"

namespace txs::gl {

// The limits that a device's passes are set against. Each takes a moment to measure.

/// Bytes read plus written a second, by the device's fastest plain copy.
double measureCopyBandwidth(Device& device);

/// Bytes a second from a mapped buffer into the device's own memory.
double measureUploadBandwidth(Device& device);

} // namespace txs::gl
