#pragma once

#include "core/image.hpp"
#include "core/statistics.hpp"
#include "core/thread_pool.hpp"
#include "device/label_totals.hpp"

// Totals under an image of one channel that marks the pixels, with no spans made of it. No result
// depends on the number of threads.

namespace txs::cpu {

/// Where the mask is neither zero nor NaN.
Statistics measureUnder(ImageView image, ImageView mask, Detail detail, ThreadPool& pool);

/// The labels are integers. Throws Error for one from 2^63.
device::LabelTotals measureByLabels(ImageView image, ImageView labels, Detail detail,
                                    ThreadPool& pool);

} // namespace txs::cpu
