#pragma once

#include <cstdint>

namespace txs {

/// Which pixels a ring covers. docs/fill-rules.md defines each.
enum class FillRule : std::uint8_t { OpenCv, Center, Coco };

inline constexpr FillRule everyFillRule[]{FillRule::OpenCv, FillRule::Center, FillRule::Coco};

inline constexpr std::int64_t subpixelsPerPixel = 4096;

} // namespace txs
