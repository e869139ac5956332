#pragma once

#include "cuda/filter.hpp"

// What a Frame of the CUDA device holds.

namespace txs::cuda {

struct CardPixels : device::Storage {
    /// None if it is the caller's.
    Loan memory;
    View view{};
};

inline const View& viewOf(const device::Frame& frame) {
    return frame.as<CardPixels>().view;
}

inline Pixels pixelsOf(const device::Frame& frame) {
    return {frame.as<CardPixels>().memory, viewOf(frame), Rect::of(frame.format().size()),
            frame.order().swapRedAndBlue};
}

} // namespace txs::cuda
