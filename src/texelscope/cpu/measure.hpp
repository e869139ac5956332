#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/image.hpp"
#include "core/span_mask.hpp"
#include "core/statistics.hpp"
#include "device/device.hpp"

namespace txs::cpu {

// No result depends on the number of threads, sums of floats included.

Statistics measure(ImageView image, Detail detail, ThreadPool& pool);

/// One result for each mask. The masks lie within the image.
std::vector<Statistics> measure(ImageView image, std::span<const SpanMask* const> masks,
                                ThreadPool& pool);

/// The same figures as `measure`, on this thread and with no allocation, for batches of small
/// frames. `into` has one entry for each channel.
void measureInto(ImageView image, Detail detail, std::span<ChannelStatistics> into);

/// As Device::histogram.
device::Histogram histogram(ImageView image, const SpanMask& mask, double low, double high,
                            ThreadPool& pool);

} // namespace txs::cpu
