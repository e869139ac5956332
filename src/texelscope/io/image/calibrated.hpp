#pragma once

#include <memory>

#include "io/image/image_file.hpp"

namespace txs::io {

/// For work that combines frames, whose results a calibration would not describe: a calibrated
/// file's frames as their f32 values, with NaN for what is missing. Any other file is unchanged.
std::unique_ptr<ImageFile> withCalibratedValues(std::unique_ptr<ImageFile> file);

} // namespace txs::io
