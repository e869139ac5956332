#include "engine/tiles/tiled_recipe.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"

namespace txs::engine {
namespace {

/// The part of the picture that the first step only cuts out.
std::optional<Rect> cutOut(const RecipePlan& plan) {
    if (plan.steps.empty() || plan.limitToRegions || !plan.steps.front().moves) {
        return std::nullopt;
    }
    const FilterPlan& first = plan.steps.front();
    const ImageFormat& input = first.inputs.front().format;
    const auto shift = first.moves->wholeShift();
    if (!shift || first.output != input.resized(first.output.size()) ||
        (plan.steps.size() > 1 && plan.steps[1].step == first.step)) {
        return std::nullopt;
    }
    const Rect area = Rect::of(first.output.size()).moved(-(*shift)[0], -(*shift)[1]);
    return intersect(area, Rect::of(input.size())) == area ? std::optional(area) : std::nullopt;
}

bool readsOnlyNear(const FilterPlan& step) {
    return step.cpu && !step.moves && !step.fit && step.tableWords == 0 &&
           std::ranges::none_of(step.inputs,
                                [](const StepInput& input) { return input.image != nullptr; });
}

} // namespace

bool TiledRecipe::saves(const Picture& frame, const Recipe& recipe) {
    if (readsPrevious(recipe.chain)) {
        return false;
    }
    const RecipePlan plan = planFor(recipe, frame);
    return cutOut(plan) || std::ranges::all_of(plan.steps, readsOnlyNear);
}

TiledRecipe::TiledRecipe(const Picture& frame, Recipe recipe, std::span<const Region> regions,
                         bool byPosition, device::Device& device)
    : frame_(frame), device_(device), recipe_(std::move(recipe)),
      view_(Rect::of(frame.pixels.format.size())), output_(frame.pixels.format) {
    const RecipePlan plan = planFor(recipe_, frame);
    ground_ = Ground(frame, plan);
    place_ = placeAfter(frame, plan);
    std::span<const FilterPlan> steps = plan.steps;
    if (const std::optional<Rect> area = cutOut(plan)) {
        view_ = *area;
        std::ranges::find_if(recipe_.chain, &FilterStep::enabled)->enabled = false;
        steps = steps.subspan(1);
    }
    if (std::ranges::all_of(steps, readsOnlyNear)) {
        margin_ = 0;
        for (const FilterPlan& step : steps) {
            *margin_ += step.reach;
            period_ = std::lcm(period_, step.period);
        }
    }
    regions_.byPosition = byPosition;
    regions_.each.reserve(regions.size());
    for (const Region& region : regions) {
        regions_.each.push_back(
            ground_.movement ? std::make_shared<const Region>(ground_.follow(region))
                             : std::shared_ptr<const Region>(std::shared_ptr<void>(), &region));
        sparesSome_ = sparesSome_ || !region.processed;
    }
    const bool partly = !steps.empty() && (plan.limitToRegions || sparesSome_);
    usesRegions_ = partly || plan.fill;
    output_ = (partly || steps.empty() ? output_ : steps.back().output).resized(ground_.frame);
}

std::vector<const Region*> TiledRecipe::regionPointers() const {
    std::vector<const Region*> all(regions_.each.size());
    std::ranges::transform(
        regions_.each, all.begin(),
        [](const std::shared_ptr<const Region>& region) { return region.get(); });
    return all;
}

Tiling TiledRecipe::tiling(Size unit) const {
    const Windows& windows = *frame_.windows;
    return margin_
               ? Tiling::suiting(ground_.frame, windows.block, *margin_, windows.mostPixels, unit)
               : Tiling(ground_.frame, ground_.frame);
}

Rect TiledRecipe::windowFor(const Rect& area) const {
    const Rect whole = Rect::of(ground_.frame);
    if (!margin_) {
        return whole;
    }
    // Whole blocks are decoded straight into the window, and take no room in the cache.
    const bool exact = margin_ == 0 && ground_.frame == frame_.pixels.format.size();
    const Size grid = exact ? frame_.windows->block : Size{period_, period_};
    const Rect wide = intersect(area.grown(*margin_), whole);
    return intersect(Rect::between(wide.x - wide.x % grid.width, wide.y - wide.y % grid.height,
                                   divideRoundingUp(wide.right(), grid.width) * grid.width,
                                   divideRoundingUp(wide.bottom(), grid.height) * grid.height),
                     whole);
}

PlacedRegions TiledRecipe::zonesIn(const Rect& window, const RegionPieces& pieces) const {
    const auto zones = std::make_shared<std::vector<Region>>();
    for (std::size_t piece = 0;
         piece < pieces.owners.size() && pieces.owners[piece] < regions_.each.size(); ++piece) {
        const Region& owner = *regions_.each[pieces.owners[piece]];
        zones->push_back(pieces.within(window, piece));
        zones->back().processed = owner.processed;
        zones->back().position = owner.position;
    }
    if (sparesSome_) {
        // A spared region anywhere keeps the input's format everywhere.
        zones->push_back(Region::ofPixels({}));
        zones->back().processed = false;
    }
    PlacedRegions placed = place(device_, *zones, zones, window.size());
    placed.byPosition = regions_.byPosition;
    return placed;
}

TiledRecipe::Part TiledRecipe::run(const Rect& area, const RegionPieces& pieces,
                                   Image& buffer) const {
    const Rect window = windowFor(area);
    Picture source = windowOf(frame_, margin_ ? window.moved(view_.x, view_.y) : view_, buffer);
    Processed processed =
        process(device_, source, usesRegions_ ? zonesIn(window, pieces) : PlacedRegions(),
                planFor(recipe_, source));
    return {std::move(processed), window, std::move(source)};
}

Picture TiledRecipe::result() const {
    Picture picture{frame_.path, frame_.fileInfo, frame_.index, {output_}};
    Windows windows = *frame_.windows;
    windows.block = margin_ ? windows.block : ground_.frame;
    windows.margin += margin_.value_or(0);
    windows.read = [this](const Rect& area, Image& into) {
        Image source;
        Image scratch;
        const Part part = run(area, {}, source);
        const Rect own = area.moved(-part.window.x, -part.window.y);
        into.reset(output_.resized(area.size()));
        copyPixels(device_.pixels(part.processed.frame, scratch).crop(own), into.view());
        return part.processed.missing.cropped(own);
    };
    picture.windows = std::make_shared<const Windows>(std::move(windows));
    return picture;
}

Processed TiledRecipe::blank() const {
    const auto pixel = std::make_shared<Image>(Image::zeros(output_.resized({1, 1})));
    return {device_.import(pixel->view(), pixel), {}, place_, ground_.movement};
}

} // namespace txs::engine
