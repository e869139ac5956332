#include "engine/passes/pixel_change.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include <fmt/core.h>

#include "io/strings.hpp"

namespace txs::engine {

void appendPixel(SpanMask& mask, int x, int y) {
    if (mask.spans.empty() || mask.spans.back().y != y || mask.spans.back().end < x) {
        mask.spans.push_back({y, x, x});
    }
    mask.spans.back().end = x + 1;
}

std::string PixelChange::describe() const {
    if (!any()) {
        return "the same pixels";
    }
    return reshaped ? "another size or type of result"
                    : fmt::format("{} changed, by up to {:.5g}",
                                  io::counted(where.count(), "pixel"), largest);
}

PixelChange pixelChange(ImageView before, ImageView after, Tolerance tolerance) {
    const ImageFormat& format = before.format;
    if (format != after.format) {
        return {.reshaped = true};
    }
    const bool floats = isFloating(format.type);
    const double allowed = tolerance == Tolerance::None ? 0 : floats ? 1e-4 : 1;
    const ImageFormat rowFormat = format.resized({format.width, 1}).retyped(SampleType::F64);
    Image rowBefore(rowFormat);
    Image rowAfter(rowFormat);
    const double* was = rowBefore.samples<double>().data();
    const double* is = rowAfter.samples<double>().data();
    PixelChange change;
    for (int y = 0; y < format.height; ++y) {
        if (std::memcmp(before.row(y), after.row(y), format.rowBytes()) == 0) {
            continue;
        }
        convertSamples(before.crop({0, y, format.width, 1}), rowBefore.view());
        convertSamples(after.crop({0, y, format.width, 1}), rowAfter.view());
        for (int at = 0; at < format.width * format.channels; ++at) {
            if (was[at] == is[at] || (std::isnan(was[at]) && std::isnan(is[at]))) {
                continue;
            }
            const double gap = std::abs(was[at] - is[at]);
            const bool finite = std::isfinite(gap);
            if (!finite || gap > allowed * (floats ? std::max(1.0, std::abs(was[at])) : 1)) {
                appendPixel(change.where, at / format.channels, y);
                change.largest = finite ? std::max(change.largest, gap)
                                        : std::numeric_limits<double>::infinity();
            }
        }
    }
    return change;
}

} // namespace txs::engine
