#include "engine/tiles/tiled_recipe.hpp"

#include <algorithm>

#include "filters/user_shader.hpp"

namespace txs::engine {

bool TiledRecipe::saves(const Picture& frame, const Recipe& recipe) {
    const ImageFormat& format = frame.pixels.format;
    // One piece gives a shader its earlier frames, and floats in place of samples that it lacks.
    const bool takesShaders = isKernelType(format.type) && !filters::remembersFrames(recipe.chain);
    return std::ranges::none_of(planFor(recipe, frame).steps, [&](const FilterPlan& step) {
        return TiledChain::needsOnePiece(step) &&
               (!takesShaders || step.output.size().area() >= format.size().area());
    });
}

TiledRecipe::TiledRecipe(const Picture& frame, const Recipe& recipe,
                         std::span<const Region> regions, bool byPosition, device::Device& device)
    : frame_(frame), device_(device), chain_(frame, planFor(recipe, frame), device),
      ground_(frame, chain_.plan()), output_(frame.pixels.format),
      place_(placeAfter(frame, chain_.plan())) {
    const RecipePlan& plan = chain_.plan();
    regions_.byPosition = byPosition;
    regions_.each.reserve(regions.size());
    for (const Region& region : regions) {
        regions_.each.push_back(
            ground_.movement ? std::make_shared<const Region>(ground_.follow(region))
                             : std::shared_ptr<const Region>(std::shared_ptr<void>(), &region));
        sparesSome_ = sparesSome_ || !region.processed;
    }
    const bool partly = !plan.steps.empty() && (plan.limitToRegions || sparesSome_);
    if (partly) {
        device::requireUnmoved(plan.steps);
    }
    usesRegions_ = partly || plan.fill;
    output_ = partly ? output_ : chain_.last().format;
}

std::vector<const Region*> TiledRecipe::regionPointers() const {
    std::vector<const Region*> all(regions_.each.size());
    std::ranges::transform(
        regions_.each, all.begin(),
        [](const std::shared_ptr<const Region>& region) { return region.get(); });
    return all;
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
    // A region keeps to its channel only while the chain keeps the channels.
    placed.byPosition = regions_.byPosition && output_.channels == frame_.pixels.format.channels;
    return placed;
}

TiledRecipe::Part TiledRecipe::run(const Rect& area, const RegionPieces& pieces,
                                   Image& buffer) const {
    // Whole blocks are decoded straight into the window, and take no room in the cache.
    return runOnBlocks(area, ground_.movement ? Size{1, 1} : frame_.windows->block, pieces, buffer);
}

TiledRecipe::Part TiledRecipe::runOnBlocks(const Rect& area, Size blocks,
                                           const RegionPieces& pieces, Image& buffer) const {
    const RecipePlan& plan = chain_.plan();
    const Rect window = chain_.windowFor(chain_.last(), area, blocks);
    const PlacedRegions zones = usesRegions_ ? zonesIn(window, pieces) : PlacedRegions();
    RecipePlan rest{{}, plan.stage, plan.limitToRegions, plan.fill};
    Picture source{frame_.path, frame_.fileInfo, frame_.index, {output_.resized(window.size())}};
    KeptWork kept;
    if (ground_.movement) {
        // Such a chain changes every pixel, so only the fill is left.
        TiledChain::Part made = chain_.make(chain_.last(), area, buffer);
        kept.imported = std::move(made.frame);
        source.missing = std::move(made.missing);
    } else {
        source = windowOf(frame_, window, buffer);
        rest.steps = chain_.stepsOn(chain_.last(), window);
    }
    Processed processed = process(device_, source, zones, rest, kept);
    processed.place = place_;
    return {std::move(processed), window, std::move(source)};
}

Picture TiledRecipe::result() const {
    Picture picture{frame_.path, frame_.fileInfo, frame_.index, {output_}};
    Windows windows = chain_.layoutOf(chain_.last());
    windows.read = [this](const Rect& area, Image& into) {
        Image source;
        Part part = runOnBlocks(area, {1, 1}, {}, source);
        return chain_.copyOut(
            {part.processed.frame, std::move(part.processed.missing), part.window}, area, into);
    };
    picture.windows = std::make_shared<const Windows>(std::move(windows));
    return picture;
}

Processed TiledRecipe::blank() const {
    const auto pixel = std::make_shared<Image>(Image::zeros(output_.resized({1, 1})));
    return {device_.import(pixel->view(), pixel), {}, place_, ground_.movement};
}

} // namespace txs::engine
