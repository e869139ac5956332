#pragma once

#include <span>

#include "core/image.hpp"
#include "core/moments.hpp"
#include "core/tally.hpp"

namespace txs::reference {

/// By sorting the whole frame, or where `mask` is not zero.
Tallies tallies(ImageView image, const Image* mask, std::span<const double> fractions);

/// Of the pixels that are not zero.
Moments moments(const Image& mask);

} // namespace txs::reference
