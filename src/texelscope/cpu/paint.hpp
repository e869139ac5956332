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

/// u8 with 255 in any mask or, with `labels`, u16 with the mask's number from 1. Later ones win.
void drawMasks(std::span<const SpanMask> masks, Size size, bool labels, Image& into);

} // namespace txs::cpu
