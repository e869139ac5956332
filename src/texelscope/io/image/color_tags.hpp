#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/image.hpp"
#include "core/metadata.hpp"

// The tags of Metadata::colorTags that several formats share.

namespace txs::io {

inline constexpr double metresInInch = 0.0254;

/// Empty if there is none.
std::string_view findColorTag(const Metadata& metadata, std::string_view name);

/// The ICC profile, if it is one for such pixels. One of inks is not, once they have become RGB.
std::string colorProfileFor(const ImageFormat& format, const Metadata& metadata);

/// The resolution for a screen or a printer, which is no scale.
std::optional<Point> dotsPerInch(const Metadata& metadata);
/// Figures that no file could state leave it with none.
void setDotsPerInch(Metadata& metadata, Point dots);

} // namespace txs::io
