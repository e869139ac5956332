#include "viewer/background/large/sharpener.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/span_algebra.hpp"
#include "viewer/background/cached.hpp"
#include "viewer/background/mistake.hpp"

namespace txs::viewer {
namespace {

/// Of the tiles in sight, and of all that are kept while those take less.
constexpr std::size_t usualTileBytes = std::size_t{160} << 20;
constexpr std::size_t keptTileBytes = std::size_t{80} << 20;

} // namespace

std::span<const LevelImage> Sharpened::over(const Rect& area) const {
    std::size_t first = levels.size() - 1;
    while (first > 0 && intersect(levels[first].covered, area) != area) {
        --first;
    }
    return std::span(levels).subspan(first);
}

std::optional<Patch> Sharpened::samplesIn(const Rect& area) const {
    Patch found{area};
    std::int64_t lacking = area.area();
    for (const std::shared_ptr<const Patch>& tile : exact) {
        const Rect part = intersect(tile->area, area);
        if (part.empty()) {
            continue;
        }
        const ImageFormat& format = tile->pixels.format();
        if (found.pixels.empty()) {
            found.pixels.reset(format.resized(area.size()));
        }
        const Rect own = part.moved(-tile->area.x, -tile->area.y);
        copyPixels(tile->pixels.view().crop(own),
                   found.pixels.view().crop(part.moved(-area.x, -area.y)));
        MissingSamples gaps = tile->missing.cropped(own);
        for (SpanMask& channel : gaps.channels) {
            channel = channel.moved(part.x - area.x, part.y - area.y);
        }
        found.missing.add(gaps, static_cast<std::size_t>(format.channels));
        lacking -= part.area();
    }
    return lacking == 0 && !area.empty() ? std::optional(std::move(found)) : std::nullopt;
}

Sharpener::Sharpener(std::unique_ptr<TreatedLevels> levels, gl::Device& screen)
    : levels_(std::move(levels)), screen_(screen) {
    makeOverview();
}

bool Sharpener::follow() {
    if (levels_->follow()) {
        aimedAt_ = nullptr;
        lacking_.clear();
        stale_ = true;
    }
    if (!stale_) {
        return false;
    }
    makeOverview();
    return true;
}

void Sharpener::makeOverview() {
    const Rect whole = Rect::of(levels_->ground().frame);
    const TreatedLevel& level =
        levels_->finestWithin(whole, levels_->frame()->pyramid->overviewPixels());
    const std::shared_ptr<const Patch> patch = share(level.run(Rect::of(level.size())));
    const Tile tile = upload(level, patch);
    overview_ = {.levels = {{tile.textures, level.scale(), level.source().scale, whole}},
                 .overview = patch,
                 .rough = level.source().rough,
                 .leftOut = level.leftOut()};
    for (const FilterPlan& plan : levels_->plan().steps) {
        if (plan.fit) {
            overview_.surveying = levels_->treatment().recipe.chain[plan.step].name;
        }
    }
    if (tile.gaps) {
        overview_.levels.front().gaps.push_back(tile.gaps);
    }
    if (level.isExact()) {
        overview_.exact.push_back(patch);
    }
    stale_ = false;
    shown_.reset();
}

Size Sharpener::tileSizeOn(const TreatedLevel& level) const {
    const Frame& frame = *levels_->frame();
    int side = 512;
    while (side > 8 && std::cmp_greater(16 * side * side, frame.windows->mostPixels)) {
        side /= 2;
    }
    // The strips of a whole row of tiles should fit the cache of blocks.
    const bool strips = level.isExact() && frame.windows->block.width >= frame.format().width;
    return !level.inParts() ? level.size() : strips ? Size{2 * side, side / 4} : Size{side, side};
}

std::vector<Rect> Sharpener::tilesOver(const TreatedLevel& level, const Rect& area) const {
    const Tiling tiling(level.size(), tileSizeOn(level));
    std::vector<Rect> tiles;
    for (const std::size_t tile :
         tiling.over(document::areaAtScale(area, level.scale(), level.size()))) {
        tiles.push_back(tiling.at(tile));
    }
    return tiles;
}

std::size_t Sharpener::bytesPerPixel(bool exact) const {
    const ImageFormat& format = overview_.overview->pixels.format();
    const int stored = format.channels + (format.channels % 4) / 3;
    const auto channels = static_cast<std::size_t>(stored);
    return channels * (isKernelType(format.type) ? bytesPerSample(format.type) : sizeof(float)) +
           (exact ? format.pixelBytes() : 0);
}

void Sharpener::aim(const Rect& area, const document::Sight& sight) {
    constexpr std::int64_t mostPixelsRead = 1 << 26;
    const TreatedLevel* const before = std::exchange(aimedAt_, nullptr);
    const double ofOverview = overview_.levels.front().sourceScale;
    const auto& all = levels_->each();
    const auto blurred = std::ranges::find_if(
        all, [&](const auto& level) { return !sight.isSharpAt(level->source().scale); });
    lacking_.clear();
    for (auto at = blurred - 1;
         !area.empty() && at != all.end() && (*at)->source().scale < ofOverview; ++at) {
        TreatedLevel& level = **at;
        Rect box;
        for (const Rect& tile : tilesOver(level, area)) {
            box = enclose(box, tile);
        }
        // What fills the window pixel for pixel is worth more.
        const std::size_t allowed =
            usualTileBytes * (sight.shrink <= 1.5 * level.source().scale ? 3 : 1);
        if (static_cast<std::size_t>(box.area()) * bytesPerPixel(level.isExact()) <= allowed &&
            level.costOf(box) <= mostPixelsRead && level.start()) {
            aimedAt_ = &level;
            break;
        }
    }
    const double reached = aimedAt_ != nullptr ? aimedAt_->source().scale : ofOverview;
    const bool heldBack = !area.empty() && !sight.isSharpAt(reached / 4);
    if (area != area_ || aimedAt_ != before || heldBack != heldBack_) {
        shown_.reset();
    }
    area_ = area;
    heldBack_ = heldBack;
    ++aims_;
    for (const Rect& tile : aimedAt_ != nullptr ? tilesOver(*aimedAt_, area) : lacking_) {
        const auto known = tiles_.find({reached, tile.y, tile.x});
        if (known != tiles_.end()) {
            known->second.lastAim = aims_;
        } else {
            lacking_.push_back(tile);
        }
    }
}

Sharpener::Tile Sharpener::upload(const TreatedLevel& level,
                                  const std::shared_ptr<const Patch>& patch) const {
    const Rect& area = patch->area;
    gl::GpuImage textures = *gl::Device::texturesOf(screen_.import(patch->pixels.view(), patch));
    for (gl::ImageTile& part : textures.tiles) {
        part.area = part.area.moved(area.x, area.y);
    }
    Tile tile{.area = area,
              .textures = share(std::move(textures)),
              .samples = level.isExact() ? patch : nullptr};
    if (!patch->missing.empty()) {
        const std::array gaps{Region::ofPixels(unite(patch->missing.channels))};
        gl::RegionMask mask =
            *gl::Device::texturesOf(screen_.rasterize(gaps, area.size()).each().front());
        for (gl::MaskPatch& part : mask.patches) {
            part.area = part.area.moved(area.x, area.y);
        }
        tile.gaps = share(std::move(mask));
    }
    return tile;
}

bool Sharpener::step() {
    if (lacking_.empty()) {
        return false;
    }
    const TreatedLevel& level = *aimedAt_;
    device::Device& device = levels_->device();
    // Only the pipeline's own thread may use its GL.
    const auto count = std::min<std::size_t>(
        lacking_.size(),
        device.info().onHost ? static_cast<std::size_t>(device.pool().threads()) : 1);
    std::vector<std::shared_ptr<const Patch>> patches(count);
    std::vector<std::string> errors(count);
    const auto make = [&](std::size_t at) {
        errors[at] = mistakeIn([&] { patches[at] = share(level.run(lacking_[at])); });
    };
    count == 1 ? make(0) : device.pool().forEach(count, make);
    for (std::size_t at = 0; at < count; ++at) {
        const Rect& area = lacking_[at];
        Tile tile =
            patches[at] ? upload(level, patches[at]) : Tile{.area = area, .error = errors[at]};
        tile.bytes = static_cast<std::size_t>(area.area()) * bytesPerPixel(level.isExact());
        tile.lastAim = aims_;
        tiles_[{level.source().scale, area.y, area.x}] = std::move(tile);
    }
    lacking_.erase(lacking_.begin(), lacking_.begin() + static_cast<std::ptrdiff_t>(count));
    forgetOldest();
    shown_.reset();
    return true;
}

void Sharpener::forgetOldest() {
    std::size_t bytes = 0;
    for (const auto& [key, tile] : tiles_) {
        bytes += tile.bytes;
    }
    while (bytes > keptTileBytes) {
        const auto oldest =
            std::ranges::min_element(tiles_, {}, [](auto& entry) { return entry.second.lastAim; });
        if (oldest->second.lastAim == aims_) {
            return;
        }
        bytes -= oldest->second.bytes;
        tiles_.erase(oldest);
    }
}

void Sharpener::addLevel(const TreatedLevel& level, Sharpened& to) const {
    const double sourceScale = level.source().scale;
    const Rect wanted = document::areaAtScale(area_, level.scale(), level.size());
    gl::GpuImage image{overview_.levels.front().image->format.resized(level.size()), {}};
    LevelImage own{.scale = level.scale(), .sourceScale = sourceScale};
    std::int64_t lacking = wanted.area();
    for (const auto& [key, tile] : tiles_) {
        const Rect part = intersect(tile.area, wanted);
        if (std::get<0>(key) != sourceScale || part.empty()) {
            continue;
        }
        if (!tile.textures) {
            to.error = tile.error;
            continue;
        }
        lacking -= part.area();
        image.format = tile.textures->format.resized(level.size());
        image.tiles.insert(image.tiles.end(), tile.textures->tiles.begin(),
                           tile.textures->tiles.end());
        if (tile.gaps) {
            own.gaps.push_back(tile.gaps);
        }
        if (tile.samples) {
            to.exact.push_back(tile.samples);
        }
    }
    if (!image.tiles.empty()) {
        own.covered = lacking == 0 ? area_ : Rect{};
        own.image = share(std::move(image));
        to.levels.push_back(std::move(own));
        to.leftOut = level.leftOut();
    }
}

const std::shared_ptr<const Sharpened>& Sharpener::shown() {
    if (!shown_) {
        Sharpened now = overview_;
        now.heldBack = heldBack_;
        const auto& all = levels_->each();
        for (auto at = all.rbegin(); aimedAt_ != nullptr && at != all.rend(); ++at) {
            const double scale = (*at)->source().scale;
            if (scale < now.levels.front().sourceScale && scale >= aimedAt_->source().scale) {
                addLevel(**at, now);
            }
        }
        shown_ = share(std::move(now));
    }
    return shown_;
}

} // namespace txs::viewer
