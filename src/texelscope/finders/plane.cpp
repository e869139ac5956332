#include "finders/plane.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/span_algebra.hpp"
#include "filters/catalogue.hpp"

namespace txs::finders {

Rect LocalStep::windowFor(const Rect& area, Size frame) const {
    const Rect wide = intersect(area.grown(reach), Rect::of(frame));
    return Rect::between(wide.x - wide.x % period, wide.y - wide.y % period, wide.right(),
                         wide.bottom());
}

SpanMask joinedAtSeams(std::vector<SpanMask> masks) {
    if (masks.size() == 1) {
        return std::move(masks.front());
    }
    std::vector<const SpanMask*> each(masks.size());
    std::ranges::transform(masks, each.begin(), [](const SpanMask& mask) { return &mask; });
    return unite(each);
}

Plane::Plane(device::Device& host, Patch whole)
    : host_(&host), size_(whole.area.size()), type_(whole.pixels.format.type),
      held_(std::make_shared<const Patch>(std::move(whole))) {}

Plane::Plane(device::Device& host, Size size, SampleType type, Layout layout, Read read)
    : host_(&host), size_(size), type_(type), layout_(layout), read_(std::move(read)),
      metGaps_(std::make_shared<std::atomic<bool>>()) {
    // A source refuses a window past its limit, and a margin may take a tile there.
    read_ = [source = *this](const Rect& area) {
        return std::cmp_greater(area.area(), source.layout_.mostPixels / 4) ? source.assembled(area)
                                                                            : source.read_(area);
    };
}

Patch Plane::read(const Rect& area) const {
    if (held_) {
        return held_->cropped(area);
    }
    Patch patch = read_(area);
    if (!patch.gaps.spans.empty()) {
        *metGaps_ = true;
    }
    return patch;
}

Patch Plane::assembled(const Rect& area) const {
    const Tiling grid = tiling();
    std::vector<std::size_t> touched = grid.over(area);
    if (held_ || touched.size() == 1) {
        return read(area);
    }
    std::ranges::sort(touched);
    Image samples({area.width, area.height, 1, type_});
    std::vector<SpanMask> gaps(touched.size());
    host_->pool().forEach(touched.size(), [&](std::size_t index) {
        Patch piece = read(intersect(grid.at(touched[index]), area));
        copyPixels(piece.pixels, samples.view().crop(piece.area.moved(-area.x, -area.y)));
        gaps[index] = std::move(piece.gaps);
    });
    return Patch::of(area, std::move(samples), joinedAtSeams(std::move(gaps)));
}

Plane Plane::within(std::optional<SpanMask> inside) const {
    Plane result = *this;
    result.inside_ = inside ? std::make_shared<const SpanMask>(std::move(*inside)) : nullptr;
    result.histogram_.reset();
    return result;
}

Plane Plane::part(const Rect& area) const {
    const Patch patch = assembled(area);
    Plane result(*host_, {Rect::of(area.size()), patch.pixels, patch.gaps.moved(-area.x, -area.y),
                          patch.owner});
    result.faint_ = faint_;
    return result;
}

Plane Plane::after(LocalStep step) const {
    Plane result = *this;
    result.type_ = step.type;
    result.histogram_.reset();
    if (held_) {
        result.held_ = std::make_shared<const Patch>(step.make(*held_));
        return result;
    }
    result.layout_.margin += step.reach;
    result.read_ = [input = *this, step = std::move(step)](const Rect& area) {
        return step.make(input.read(step.windowFor(area, input.size_))).cropped(area);
    };
    return result;
}

Plane Plane::filtered(const FilterStep& step, Gaps gaps) const {
    LocalStep local;
    for (const FilterPlan& plan : filters::plan({step}, {size_.width, size_.height, 1, type_})) {
        local = {
            {}, local.reach + plan.reach, std::lcm(local.period, plan.period), plan.output.type};
    }
    local.make = [host = host_, frame = size_, step,
                  spread = gaps == Gaps::Widen ? local.reach : 0](const Patch& window) {
        Patch result = window.filtered(*host, step);
        if (spread > 0) {
            result.gaps = widened(result.gaps, spread, frame).clipped(window.area);
        }
        return result;
    };
    return after(std::move(local));
}

Plane Plane::inFloats(float factor) const {
    return after({[factor](const Patch& window) { return window.inFloats(factor); }});
}

Plane::Searched Plane::searched(const Rect& area) const {
    Searched found{area, inside_ ? inside_->clipped(area) : everyPixelOf(area)};
    if (!found.pixels.spans.empty()) {
        found.samples = read(found.pixels.bounds());
    }
    if (!found.samples.gaps.spans.empty()) {
        found.pixels = without(found.pixels, found.samples.gaps);
    }
    return found;
}

Tiling Plane::tiling() const {
    if (!held_) {
        return Tiling::suiting(size_, layout_.block, layout_.margin, layout_.mostPixels);
    }
    // Fewer are done before another thread has woken.
    constexpr std::int64_t leastPixels = 1 << 20;
    constexpr std::int64_t mostPixels = 1 << 22;
    const std::int64_t share =
        std::clamp(size_.area() / host_->pool().threads(), leastPixels, mostPixels);
    const auto bands = static_cast<int>(std::max<std::int64_t>(size_.area() / share, 1));
    return {size_, {size_.width, divideRoundingUp(size_.height, bands)}};
}

std::vector<Rect> Plane::tiles() const {
    const Tiling grid = tiling();
    std::vector<std::size_t> touched = grid.over(inside_ ? inside_->bounds() : Rect::of(size_));
    std::ranges::sort(touched);
    std::vector<Rect> areas(touched.size());
    std::ranges::transform(touched, areas.begin(), [&](std::size_t tile) { return grid.at(tile); });
    return areas;
}

SpanMask Plane::joined(const std::function<SpanMask(const Searched&)>& maskOf) const {
    std::vector<SpanMask> masks;
    std::uint64_t runs = 0;
    eachTile(maskOf, [&](SpanMask mask) {
        checkRunCount(runs += mask.spans.size());
        masks.push_back(std::move(mask));
        if (masks.size() > 1) {
            masks.back().spans.shrink_to_fit();
        }
    });
    return joinedAtSeams(std::move(masks));
}

SpanMask Plane::threshold(double level, bool dark) const {
    return joined(
        [&](const Searched& tile) { return tile.samples.threshold(tile.pixels, level, dark); });
}

SpanMask Plane::gapsMet() const {
    if (held_ || !*metGaps_) {
        return held_ ? held_->gaps : SpanMask();
    }
    const std::vector<Rect> areas = tiles();
    std::vector<SpanMask> gaps(areas.size());
    host_->pool().forEach(areas.size(), [&](std::size_t index) {
        gaps[index] = searched(areas[index]).samples.gaps;
    });
    return joinedAtSeams(std::move(gaps));
}

} // namespace txs::finders
