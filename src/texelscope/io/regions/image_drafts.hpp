#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/regions/draft.hpp"

namespace txs::io::region_io {

/// A file that may cover many images, and is read whole.
class ImageDrafts {
public:
    /// Each has its name in the file as `imagePath`. One with no name serves every input.
    std::vector<Draft> images;
    /// If it names one image only, that serves other inputs too, with a notice.
    bool oneServesAll = false;
    /// Further names of some images, each with its place.
    std::vector<std::pair<std::string, std::size_t>> aliases;

    /// Adds the image if it is new. Valid until the next call.
    Draft& of(std::string_view image);

    /// These check their vertices, and count them against the limit of the whole file.
    void charge(std::size_t count) { checkVertexCount(vertices_ += count); }
    Part polygon(Ring ring);
    /// Turned clockwise about its centre.
    Part box(Point corner, Point opposite, double degrees = 0);
    /// The points centre + u cos t + v sin t.
    Part ellipse(Point centre, Point u, Point v, FillRule rule);
    Part ellipse(Point centre, Point radii, double radians, FillRule rule);
    /// With no layout, it throws an Error that names the option.
    Part shape(std::span<const double> numbers, std::optional<NumberLayout> layout);

private:
    Part accepted(Part part);

    std::unordered_map<std::string, std::size_t> places_;
    std::size_t vertices_ = 0;
};

/// A box or a circle covers its area under `center`. Bare polygons are OpenCV's.
inline FillRule ruleFor(std::optional<NumberLayout> layout) {
    return layout == NumberLayout::Polygon ? FillRule::OpenCv : FillRule::Center;
}

/// The numbers in such text as "[1, 2.5]" or "1,2;3,4". Throws Error if it holds anything else.
std::vector<double> numbersIn(std::string_view text);

/// x, y, x, y, ... Throws Error if a y is missing.
Ring pairsOf(std::span<const double> numbers);

/// A box that gives the pixels under `opencv` which it has under `center`, for a region of
/// polygons.
Part insetBox(const Part& box);

/// Each of these gives the file's notices.
std::unique_ptr<RegionSource> openDraft(Draft draft, std::string path, RegionOptions options);
std::unique_ptr<RegionSource> openDrafts(ImageDrafts drafts, std::string path,
                                         RegionOptions options);

} // namespace txs::io::region_io
