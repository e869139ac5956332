#include "document/stroke.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"
#include "document/clipping.hpp"
#include "document/picking.hpp"
#include "document/sculpting.hpp"
#include "document/shapes.hpp"

namespace txs::document {
namespace {

/// Under `center` two polygons can share an edge and no pixel. Under the other rules they may need
/// a gap, which is the least of these that does it.
constexpr std::array fenceMargins{0.0, 0.02, 0.5, 1.0, 1.5, 2.0, 2.5};
/// How far past its box a stroke can come to share a pixel with a neighbour.
constexpr int neighbourReach = 3;

Region bitmapRegion(SpanMask pixels) {
    return {.parts = {{.bitmap = std::make_shared<const SpanMask>(std::move(pixels))}}};
}

bool sharesPixels(const Item& item, const SpanMask& pixels, const Rect& area) {
    const Rect both = intersect(item.bounds, area);
    return !both.empty() && !overlap(rasterize(*item.region, both), pixels).spans.empty();
}

class Painting final : public Stroke {
public:
    Painting(Editor& editor, Brush brush, Size frame, Point at, bool toSelected)
        : editor_(editor), trail_(brush.size, frame), keepsOut_(brush.keepsOut),
          labels_(editor.holdsLabels()) {
        trail_.extend(at);
        if (const Item* item = chooseTarget(at, toSelected)) {
            target_ = *item;
            start_ = *item->region;
            startPixels_ = allPixelsOf(start_);
            byPixels_ = followsPixels(start_);
            editor.select({item->id});
        } else {
            isNew_ = true;
            byPixels_ = labels_;
            start_ = editor.fresh.bitmap ? bitmapRegion({}) : Region{};
            start_.rule = labels_ ? FillRule::Center : editor.ruleForNew(false);
        }
    }

    void extend(Point to) override {
        meetNeighbours(trail_.extend(to).grown(neighbourReach));
        std::optional<std::vector<Part>> parts = byPixels_ ? paintedPixels() : paintedOutline();
        if (parts && target_) {
            editor_.reshape(*target_, std::move(*parts));
        } else if (parts) {
            editor_.add({{.rule = start_.rule, .parts = std::move(*parts)}});
            target_ = *editor_.selected();
        }
    }

    bool finish() override {
        if (labels_ && !keepsOut_ && target_) {
            const Region gained =
                bitmapRegion(gainOf(*editor_.document().find(target_->id)->region));
            for (const Item& item : neighbours_) {
                if (Region rest = *item.region; subtract(rest, gained)) {
                    editor_.reshape(item, std::move(rest.parts));
                }
            }
        }
        return isNew_ && target_;
    }

private:
    [[nodiscard]] const Item* chooseTarget(Point at, bool toSelected) const {
        const Item* selected = editor_.selected();
        selected = selected != nullptr && selected->shown() ? selected : nullptr;
        const Item* under = editor_.document().find(pickRegion(editor_.near(at, 0), at, 0));
        if (selected == nullptr) {
            return under;
        }
        const bool elsewhere = under != nullptr && !contains(*selected->region, at) &&
                               intersect(under->bounds, selected->bounds) != selected->bounds;
        return toSelected ||
                       (!elsewhere && sharesPixels(*selected, trail_.pixels(), trail_.bounds()))
                   ? selected
                   : under;
    }

    /// Such as a zone round a cell. It is no neighbour.
    [[nodiscard]] bool holdsTarget(const SpanMask& pixels) const {
        return !startPixels_.spans.empty() && without(startPixels_, pixels).spans.empty();
    }

    void meetNeighbours(const Rect& area) {
        for (const Item& item : editor_.index()->near(area)) {
            // A hidden label still has its pixels.
            if (intersect(item.bounds, area).empty() || !(labels_ ? !item.away : item.shown()) ||
                (target_ && item.id == target_->id) || !met_.insert(item.id).second) {
                continue;
            }
            const SpanMask pixels = allPixelsOf(*item.region);
            if (holdsTarget(pixels)) {
                continue;
            }
            neighbours_.push_back(item);
            if (keepsOut_) {
                blocked_ = unite(blocked_, pixels);
            }
            if (keepsOut_ && !byPixels_) {
                others_ = ringsOf(combined(SetOperation::Union, others_, outlineOf(*item.region)));
                fence_ = grown(others_, fenceMargins.at(margin_));
            }
        }
    }

    [[nodiscard]] SpanMask gainOf(const Region& painted) const {
        return without(rasterize(painted, trail_.bounds().grown(neighbourReach)), startPixels_);
    }

    // Both give nothing while the stroke has added nothing.

    [[nodiscard]] std::optional<std::vector<Part>> paintedPixels() const {
        const SpanMask gain = without(without(trail_.pixels(), blocked_), startPixels_);
        return gain.spans.empty() ? std::nullopt
                                  : std::optional(partsLike(start_, unite(startPixels_, gain)));
    }

    std::optional<std::vector<Part>> paintedOutline() {
        const std::vector<Ring> outline = trail_.outline();
        for (;; fence_ = grown(others_, fenceMargins.at(++margin_))) {
            const std::vector<Ring> free =
                ringsOf(combined(SetOperation::Difference, outline, fence_));
            if (combined(SetOperation::Difference, free, outlineOf(start_)).empty()) {
                return target_ && !isNew_ ? std::optional(start_.parts) : std::nullopt;
            }
            Region painted = start_;
            merge(painted, {.rule = start_.rule, .parts = {{free}}});
            if (margin_ + 1 == fenceMargins.size() || blocked_.spans.empty() ||
                overlap(gainOf(painted), blocked_).spans.empty()) {
                return std::move(painted.parts);
            }
        }
    }

    Editor& editor_;
    Trail trail_;
    bool keepsOut_;
    bool labels_;
    bool isNew_ = false;
    bool byPixels_ = false;
    /// As it was before the stroke, or after its first dab if it is new.
    std::optional<Item> target_;
    Region start_;
    SpanMask startPixels_;
    std::set<RegionId> met_;
    std::vector<Item> neighbours_;
    /// The neighbours that it keeps out of: their pixels, their outline, and that with a margin.
    SpanMask blocked_;
    std::vector<Ring> others_;
    std::vector<Ring> fence_;
    std::size_t margin_ = 0;
};

class Erasing final : public Stroke {
public:
    Erasing(Editor& editor, Brush brush, Size frame)
        : editor_(editor), trail_(brush.size, frame), keepsOut_(brush.keepsOut),
          selection_(editor.selection()) {}

    void extend(Point to) override {
        const Rect area = trail_.extend(to);
        meetRegions(area);
        std::optional<std::vector<Ring>> outline;
        for (const Item& item : targets_) {
            if (intersect(item.bounds, area).empty()) {
                continue;
            }
            Region rest = *item.region;
            const bool byPixels = followsPixels(rest);
            if (!byPixels && !outline) {
                outline = trail_.outline();
            }
            if (subtract(rest, byPixels ? bitmapRegion(trail_.pixels())
                                        : Region{.rule = rest.rule, .parts = {{*outline}}})) {
                editor_.reshape(item, std::move(rest.parts));
            }
        }
    }

    bool finish() override {
        select(selection_);
        return false;
    }

private:
    void select(std::set<RegionId> regions) {
        std::erase_if(regions, [&](RegionId id) { return editor_.document().find(id) == nullptr; });
        editor_.select(std::move(regions));
    }

    void meetRegions(const Rect& area) {
        std::vector<Item> met;
        for (const Item& item : editor_.index()->near(area)) {
            if (item.shown() && sharesPixels(item, trail_.pixels(), area) &&
                std::ranges::count(targets_, item.id, &Item::id) == 0) {
                met.push_back(item);
            }
        }
        const auto unselected = [&](const Item& item) { return !selection_.contains(item.id); };
        if (keepsOut_ && !std::ranges::all_of(met, unselected)) {
            std::erase_if(met, unselected);
            if (std::erase_if(targets_, unselected) > 0) {
                editor_.revert();
            }
        } else if (keepsOut_ && !met.empty()) {
            std::ranges::sort(met, {}, [](const Item& item) { return item.bounds.area(); });
            met.resize(targets_.empty() ? 1 : 0);
        }
        if (met.empty()) {
            return;
        }
        // It shows which are being erased, and the canvas then draws only those again.
        targets_.insert(targets_.end(), met.begin(), met.end());
        std::set<RegionId> ids;
        for (const Item& item : targets_) {
            ids.insert(item.id);
        }
        select(std::move(ids));
    }

    Editor& editor_;
    Trail trail_;
    bool keepsOut_;
    std::set<RegionId> selection_;
    /// As they were before the stroke.
    std::vector<Item> targets_;
};

} // namespace

void Brush::resize(double steps) {
    const double scaled = std::round(size * std::pow(1.2, steps));
    const double moved = scaled == size && steps != 0 ? size + std::copysign(1.0, steps) : scaled;
    size = static_cast<int>(std::clamp<double>(moved, 1, largest));
}

Rect Trail::extend(Point to) {
    const double radius = size_ / 2.0;
    const auto centred = [middle = size_ % 2 / 2.0](Point at) {
        return Point{std::round(at.x - middle) + middle, std::round(at.y - middle) + middle};
    };
    to = withinLimits(to);
    const Ring step{centred(path_.empty() ? to : path_.back()), centred(to)};
    // The last point follows the pointer until it is far enough on to be worth a vertex.
    if (path_.size() > 1 && distance(path_.end()[-2], path_.back()) < radius / 3) {
        path_.pop_back();
    }
    path_.push_back(to);
    Region disc{.rule = FillRule::Center, .parts = {{swept(step, radius, 0.001)}}};
    // Moving it by nothing brings its vertices within the limits.
    translate(disc, {});
    const Rect area = intersect(pixelBounds(disc).grown(1), frame_);
    pixels_ = unite(pixels_, rasterize(disc, area));
    bounds_ = enclose(bounds_, area);
    return area;
}

std::vector<Ring> Trail::outline() const {
    std::vector<Ring> rings = swept(path_, size_ / 2.0, size_ < 100 ? 0.1 : 1);
    if (intersect(pixelBounds(Part{rings}), frame_) == pixelBounds(Part{rings})) {
        return rings;
    }
    const std::array frame{rectangleRing({}, {1.0 * frame_.width, 1.0 * frame_.height})};
    return ringsOf(combined(SetOperation::Intersection, rings, frame));
}

std::unique_ptr<Stroke> startPainting(Editor& editor, Brush brush, Size frame, Point at,
                                      bool toSelected) {
    return std::make_unique<Painting>(editor, brush, frame, at, toSelected);
}

std::unique_ptr<Stroke> startErasing(Editor& editor, Brush brush, Size frame) {
    return std::make_unique<Erasing>(editor, brush, frame);
}

} // namespace txs::document
