#pragma once

#include "cpu/step.hpp"
#include "cpu/taps.hpp"

namespace txs::cpu {

struct ResizeTaps {
    Taps columns;
    Taps rows;
};

/// Each pixel is the mean of a square of four. It has up to four channels.
AreaKernel halvingKernel(SampleType type);

/// With one tap on both axes, the samples may be of any type.
AreaKernel resizeKernel(const ImageFormat& input, std::shared_ptr<const ResizeTaps> taps);

} // namespace txs::cpu
