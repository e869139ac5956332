#pragma once

#include <span>

#include "core/image.hpp"
#include "core/recipe.hpp"
#include "core/span_mask.hpp"
#include "core/thread_pool.hpp"

namespace txs::cpu {

// Every mask lies within the image.

void fill(MutableImageView image, const SpanMask& mask, const Fill& fill, ThreadPool& pool);

/// Copies `filtered` over `image` inside the mask. Grey is repeated across the colour channels.
void replaceInside(MutableImageView image, ImageView filtered, const SpanMask& mask,
                   ThreadPool& pool);

/// Into u8, 255 in any mask. Into u16, the mask's number from 1, where later ones win.
void drawMasks(std::span<const SpanMask* const> masks, MutableImageView into);

} // namespace txs::cpu
