#pragma once

#include <memory>
#include <string>

#include "core/filter_plan.hpp"
#include "io/image/image_file.hpp"

namespace txs::engine {

/// The one frame of a file. NaN counts as missing. Of the options, only those hold that do not
/// describe the inputs: `orient`, `maxPixels`, `warn` and `threads`. Throws FileError.
std::shared_ptr<const StepImage> readStepImage(const std::string& path,
                                               const io::ReadOptions& options);

/// Reads each image that a step which is switched on names, once, unless it is there already.
void loadStepImages(FilterChain& chain, const io::ReadOptions& options);

} // namespace txs::engine
