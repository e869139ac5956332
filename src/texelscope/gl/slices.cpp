#include "gl/slices.hpp"

#include <algorithm>

#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

/// Bands of about a display frame each. A pass that is known to fit in one is not waited for.
void inTimedSlices(const Resources& resources, std::int64_t& pixels, const Rect& area,
                   const std::function<void(const Rect&)>& run) {
    constexpr double sliceSeconds = 0.015;
    const auto& cancelled = resources.options.cancelled;
    if (pixels >= area.area()) {
        run(area);
        return;
    }
    for (int top = area.y; top < area.bottom();) {
        const auto rows =
            static_cast<int>(std::clamp<std::int64_t>(pixels / area.width, 8, 1 << 20));
        const Rect slice{area.x, top, area.width, std::min(rows, area.bottom() - top)};
        const double start = nowSeconds();
        run(slice);
        glFinish();
        if (cancelled && cancelled()) {
            throw Cancelled();
        }
        const double growth = std::min(8.0, sliceSeconds / (nowSeconds() - start + 1e-9));
        // The last band may be too thin to judge by.
        if (slice.height == rows || top == area.y) {
            pixels = static_cast<std::int64_t>(static_cast<double>(slice.area()) * growth);
        }
        top = slice.bottom();
    }
}

} // namespace

void inSlices(Resources& resources, const PassCost& cost, const Rect& area,
              const std::function<void(const Rect&)>& run) {
    if (!resources.tuning.card && !resources.options.cancelled) {
        run(area);
    } else if (resources.tuning.card && cost.taps > 0) {
        // The cost is known well enough to queue the bands without waiting.
        constexpr std::int64_t tapsInSlice = std::int64_t{1} << 28;
        const auto rows = static_cast<int>(
            std::clamp<std::int64_t>(tapsInSlice / cost.taps / area.width, 1, area.height));
        for (const Rect& slice : split(area, {area.width, rows})) {
            if (slice.y > area.y) {
                glFlush();
            }
            run(slice);
        }
    } else {
        Resources::Pace& pace = resources.paces[{cost.program, cost.pass}];
        if (pace.settings != cost.settings) {
            pace = {cost.settings};
        }
        inTimedSlices(resources, pace.pixels, area, run);
    }
}

} // namespace txs::gl
