#pragma once

#include <optional>

#include "viewer/session/look.hpp"
#include "viewer/session/work.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {

// The means of measuring that are drawn over the picture. None of it takes a click.

/// The lines, with their widths, and the points.
void drawMarks(ImDrawList& list, const document::View& view, const Work& work,
               const std::optional<document::Hover>& hover);
/// A box round the chosen object, and its number. With `all`, the numbers of the rest too, while
/// they are few.
void drawObjectNames(ImDrawList& list, const Look& look, const Results& results, bool all,
                     const ChosenObject& hovered);
void drawScaleBar(ImDrawList& list, const document::View& view, const PixelSize& pixel);

} // namespace txs::viewer
