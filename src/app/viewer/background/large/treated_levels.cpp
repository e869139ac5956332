#include "viewer/background/large/treated_levels.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "document/coarse_chain.hpp"
#include "document/levels.hpp"
#include "filters/catalogue.hpp"

namespace txs::viewer {

bool Treatment::idle() const {
    return !recipe.fill && std::ranges::none_of(recipe.chain, &FilterStep::enabled);
}

TreatedLevel::TreatedLevel(Level level, const Treatment& treatment, const RecipePlan& plan,
                           device::Device& device)
    : level_(std::move(level)), treatment_(treatment), device_(device), recipe_(treatment.recipe) {
    document::CoarseChain coarse = document::chainAtScale(recipe_.chain, plan.steps, level_.scale,
                                                          level_.picture.pixels.format.size());
    recipe_.chain = std::move(coarse.chain);
    scale_ = coarse.scale;
    leftOut_ = std::move(coarse.leftOut);
    ground_ = {level_.picture, engine::planFor(recipe_, level_.picture)};
}

std::int64_t TreatedLevel::costOf(const Rect& area) const {
    const Rect read = ground_.movement.value_or(Transform())
                          .inverse()
                          .boxAround(area, 0, Rect::of(level_.picture.pixels.format.size()));
    return std::max(area.area(), read.area());
}

bool TreatedLevel::start() {
    constexpr std::int64_t mostInOnePiece = 1 << 24;
    const engine::Picture& picture = level_.picture;
    const auto fits = [&](std::int64_t pixels) {
        return pixels <= mostInOnePiece && std::cmp_less_equal(pixels, picture.windows->mostPixels);
    };
    if (!tiled_) {
        if (!engine::TiledRecipe::saves(picture, recipe_) &&
            !fits(picture.pixels.format.size().area())) {
            return false;
        }
        zones_.clear();
        for (const std::shared_ptr<const Region>& zone : treatment_.zones) {
            zones_.push_back(document::regionAtScale(*zone, level_.scale));
        }
        tiled_ = std::make_unique<engine::TiledRecipe>(picture, recipe_, zones_,
                                                       treatment_.byPosition, device_);
        inParts_ = tiled_->tiling().count() > 1;
        for (const std::shared_ptr<const Region>& zone : tiled_->regions().each) {
            zoneBounds_.push_back(pixelBounds(*zone));
        }
    }
    return inParts_ || fits(costOf(Rect::of(size())));
}

Patch TreatedLevel::run(const Rect& area) const {
    engine::RegionPieces pieces;
    for (std::uint32_t zone = 0; tiled_->usesRegions() && zone < zoneBounds_.size(); ++zone) {
        if (intersect(zoneBounds_[zone], area).empty()) {
            continue;
        }
        if (SpanMask pixels = rasterize(*tiled_->regions().each[zone], area);
            !pixels.spans.empty()) {
            pieces.owners.push_back(zone);
            pieces.pixels.push_back(std::move(pixels));
        }
    }
    Image source;
    Image scratch;
    const engine::TiledRecipe::Part part = tiled_->run(area, pieces, source);
    const Rect own = area.moved(-part.window.x, -part.window.y);
    return {area, Image::copyOf(device_.pixels(part.processed.frame, scratch).crop(own)),
            part.processed.missing.cropped(own)};
}

TreatedLevels::TreatedLevels(std::shared_ptr<const Frame> frame, Treatment treatment,
                             device::Device& device, std::function<void(const Rect&)> before)
    : frame_(std::move(frame)), treatment_(std::move(treatment)), device_(device),
      before_(std::move(before)) {
    const Recipe& recipe = treatment_.recipe;
    if (const FilterStep* moving = filters::firstThatMoves(recipe.chain);
        moving != nullptr &&
        (recipe.limitToRegions ||
         std::ranges::any_of(treatment_.zones, [](auto& zone) { return !zone->processed; }))) {
        throw Error(moving->name + " moves pixels, so the filters can neither be limited to "
                                   "regions nor spare any");
    }
    plan_ = engine::planFor(recipe, *frame_);
    follow();
}

bool TreatedLevels::follow() {
    const std::uint64_t now = frame_->pyramid->revision();
    if (std::exchange(revision_, now) == now) {
        return false;
    }
    std::vector<std::unique_ptr<TreatedLevel>> before = std::exchange(levels_, {});
    for (Level& level : frame_->pyramid->levels()) {
        const auto known = std::ranges::find_if(before, [&](const auto& old) {
            return old && old->source().scale == level.scale && !old->source().rough;
        });
        if (known != before.end()) {
            levels_.push_back(std::move(*known));
            continue;
        }
        // Only the frame itself knows the one before it.
        const engine::Picture& full = *frame_;
        level.picture = watched(level.scale == 1 ? full : level.picture, before_);
        // A part of a strip is then not widened to all of it.
        Windows windows = *level.picture.windows;
        windows.block = {1, 1};
        level.picture.windows = std::make_shared<const Windows>(std::move(windows));
        levels_.push_back(
            std::make_unique<TreatedLevel>(std::move(level), treatment_, plan_, device_));
    }
    return true;
}

void TreatedLevels::refuse() {
    throw Error("a shader needs all of the frame at once, and it is too large for that; start "
                "the filters with a crop");
}

TreatedLevel& TreatedLevels::finestWithin(const Rect& area, std::int64_t pixels) {
    for (const std::unique_ptr<TreatedLevel>& level : levels_) {
        const Rect own = document::areaAtScale(area, level->scale(), level->size());
        if ((level->costOf(own) <= pixels || level == levels_.back()) && level->start()) {
            return *level;
        }
    }
    refuse();
}

TreatedLevel& TreatedLevels::exact() {
    if (!levels_.front()->start()) {
        refuse();
    }
    return *levels_.front();
}

} // namespace txs::viewer
