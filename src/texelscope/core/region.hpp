#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry.hpp"
#include "core/span_mask.hpp"

namespace txs {

/// Which pixels a ring covers. docs/fill-rules.md defines both.
enum class FillRule : std::uint8_t { OpenCv, Center };

/// "opencv" or "center".
std::string_view toString(FillRule rule);
std::optional<FillRule> parseFillRule(std::string_view text);

/// Closed: the last vertex joins the first.
using Ring = std::vector<Point>;

Ring rectangleRing(Point corner, Point opposite);

/// Rings filled even-odd, which gives holes, or else a bitmap.
struct Part {
    std::vector<Ring> rings{};
    std::shared_ptr<const SpanMask> bitmap{};
    /// Bitmaps compare by their pixels.
    bool operator==(const Part& other) const;
};

/// The union of its parts.
struct Region {
    std::string name{};
    FillRule rule = FillRule::OpenCv;
    std::vector<Part> parts{};
    /// 0xRRGGBB. Colour and visibility are for display, and never change a result.
    std::optional<std::uint32_t> color{};
    bool visible = true;

    static Region polygon(Ring ring, FillRule rule = FillRule::OpenCv, std::string name = {});
    bool operator==(const Region&) const = default;
};

/// Throws Error, naming the limit, unless the vertex is finite and within limits::coordinate.
void checkVertex(Point vertex);
/// Likewise for limits::verticesInFile.
void checkVertexCount(std::size_t count);

/// A vertex coordinate in 1/4096 of a pixel, as the `center` rule rounds it.
std::int64_t toSubpixels(double coordinate);
inline constexpr std::int64_t subpixelsPerPixel = 4096;

/// A rectangle that holds every pixel of the part under either rule. It may leave the image.
Rect pixelBounds(const Part& part);
Rect pixelBounds(const Region& region);

/// u8 for a mask of that many regions, or u16 for their labels. Throws Error if they are too many.
ImageFormat maskFormat(Size frame, std::size_t regions, bool labels);

} // namespace txs
