#pragma once

#include <cstddef>
#include <span>

#include "core/image.hpp"
#include "core/span_mask.hpp"

namespace txs::cpu {

/// Sets every pixel of the spans to the bytes of `pixel`.
void fillSpans(MutableImageView image, std::span<const Span> spans,
               std::span<const std::byte> pixel);

/// The format has alpha.
void copyAlpha(const ImageFormat& format, const void* from, void* to, std::size_t pixels);

} // namespace txs::cpu
