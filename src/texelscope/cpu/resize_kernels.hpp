#pragma once

#include "cpu/step.hpp"
#include "cpu/taps.hpp"

namespace txs::cpu {

struct ResizeTaps {
    Taps columns;
    Taps rows;
};

/// With one tap on both axes, the samples may be of any type.
AreaKernel resizeKernel(const ImageFormat& input, std::shared_ptr<const ResizeTaps> taps);

} // namespace txs::cpu
