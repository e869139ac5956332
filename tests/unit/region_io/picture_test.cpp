#include <sstream>

#include "helpers.hpp"

namespace txs::test {
namespace {

std::string svgPathOf(const SpanMask& pixels) {
    std::ostringstream path;
    for (const Span& span : pixels.spans) {
        path << 'M' << span.begin << ' ' << span.y << 'H' << span.end << "v1H" << span.begin << 'z';
    }
    return path.str();
}

TEST(Manual, ThePictureOfTheFillRulesShowsTheRasterizersPixels) {
    const std::string picture = slurp(sourcePath("docs/fill-rules.svg"));
    for (const FillRule rule : everyFillRule) {
        for (const Ring& ring : {box(1, 1, 5, 5), Ring{{7.3, 6.6}, {10.4, 0.8}, {14.7, 5.2}}}) {
            const SpanMask pixels = rasterize(Region::polygon(ring, rule), {0, 0, 16, 8});
            EXPECT_THAT(picture, testing::HasSubstr('"' + svgPathOf(pixels) + '"'));
        }
    }
}

} // namespace
} // namespace txs::test
