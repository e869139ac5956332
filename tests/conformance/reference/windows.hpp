#pragma once

#include "filters.hpp"

namespace txs::reference {

/// The filters that read a window or need figures of their input. Nothing for any other.
std::optional<Exact> windowFilter(const FilterStep& step, const Exact& input);

/// Likewise by OpenCV, for one channel.
std::optional<Exact> windowFilterWithOpenCv(const FilterStep& step, const Exact& grey);

/// Mends settings that were made blindly from the declared parameters: a kernel is small, and
/// percentiles are in order. A frame with fewer pixels than a histogram has bins gets few tiles.
FilterStep suitedTo(FilterStep step, const ImageFormat& format);

} // namespace txs::reference
