#pragma once

#include <functional>
#include <vector>

#include "core/span_mask.hpp"
#include "core/thread_pool.hpp"
#include "device/comparison.hpp"

namespace txs::cpu {

/// The side of SSIM's window.
inline constexpr int ssimWindow = 11;

using device::ErrorTotals;
using device::PixelPlace;

struct ImagePair {
    /// They have one size, one sample type and as many channels.
    ImageView a;
    ImageView b;
    /// SSIM's dynamic range.
    double peak = 1;
    /// Only these pixels, and the windows centred on them. Null for all.
    const SpanMask* inside = nullptr;
};

/// One for each channel, with the same bits on any processor and any number of threads.
/// Throws Cancelled soon after `cancelled`, which any thread may call, returns true.
std::vector<ErrorTotals> compareImages(const ImagePair& pair, ThreadPool& pool,
                                       const std::function<bool()>& cancelled = {});

/// Adds the pixels of `tile` to `channels`, on this thread.
void compareTile(const ImagePair& pair, const Rect& tile, ErrorTotals* channels);

} // namespace txs::cpu
