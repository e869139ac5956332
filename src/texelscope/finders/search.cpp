#include "finders/search.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "core/components.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/span_algebra.hpp"
#include "finders/flood.hpp"
#include "finders/watershed.hpp"

namespace txs::finders {
namespace {

/// The keys `min`, `max` and `edges`.
struct Sieve {
    std::uint64_t least = 0;
    std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
    bool edges = true;

    static Sieve of(const Settings& settings) {
        return {static_cast<std::uint64_t>(settings.number("min")),
                static_cast<std::uint64_t>(settings.number("max")), settings.flag("edges")};
    }
    [[nodiscard]] bool keeps(std::uint64_t pixels, bool onBorder) const {
        return pixels >= least && pixels <= most && (edges || !onBorder);
    }
    void checkCount(std::size_t kept, Size frame, bool partial = false) const {
        checkObjectCount(kept, frame, partial,
                         fmt::format("drop the specks with min, as in min={}, or blur with sigma",
                                     std::max<std::uint64_t>(10, 2 * least)));
    }
};

/// The pixels of a finder that has a level.
struct Cut {
    Plane plane;
    double level = 0;
    bool dark = false;

    static Cut of(Plane& plane, const Settings& settings) {
        const Definition& finder = settings.definition();
        if (finder.compared == nullptr) {
            return {plane, finder.level(plane, settings), settings.flag("dark")};
        }
        Cut cut{finder.compared(plane, settings), 0, settings.flag("dark")};
        cut.level = finder.level(cut.plane, settings);
        return cut;
    }
    [[nodiscard]] SpanMask in(const Plane::Searched& tile) const {
        return tile.pixels.spans.empty() ? SpanMask()
                                         : tile.samples.threshold(tile.pixels, level, dark);
    }
};

/// The connected sets of a mask that lies in one tile.
class TileSets {
public:
    struct Extent {
        std::uint64_t pixels = 0;
        Rect box{};
        bool onBorder = false;
        /// It may go on in another tile.
        bool onSeam = false;
    };

    TileSets(SpanMask mask, const Rect& tile, Size frame)
        : mask_(std::move(mask)), sets_(connectedComponents(mask_, Joined::ByCorners)),
          extents_(sets_.count) {
        for (std::size_t at = 0; at < mask_.spans.size(); ++at) {
            const Span& span = mask_.spans[at];
            Extent& extent = extents_[sets_.labels[at]];
            extent.pixels += static_cast<std::uint64_t>(span.end - span.begin);
            extent.box = enclose(extent.box, {span.begin, span.y, span.end - span.begin, 1});
        }
        for (Extent& extent : extents_) {
            const Rect& box = extent.box;
            for (const int y : {box.y, box.bottom() - 1}) {
                extent.onBorder |= touchesBorder({y, box.x, box.right()}, frame);
                extent.onSeam |= touchesSeam({y, box.x, box.right()}, tile, frame);
            }
        }
    }

    /// Those that are whole, and pass the sieve.
    [[nodiscard]] std::vector<SpanMask> finished(const Sieve& sieve) const {
        std::vector<bool> kept(sets_.count);
        std::transform(extents_.begin(), extents_.end(), kept.begin(), [&](const Extent& extent) {
            return !extent.onSeam && sieve.keeps(extent.pixels, extent.onBorder);
        });
        return setsOf(mask_, sets_, kept);
    }
    template <typename Test> [[nodiscard]] SpanMask pixelsOfThose(const Test& passes) const {
        SpanMask pixels;
        for (std::size_t at = 0; at < mask_.spans.size(); ++at) {
            if (passes(extents_[sets_.labels[at]])) {
                pixels.spans.push_back(mask_.spans[at]);
            }
        }
        return pixels;
    }

private:
    SpanMask mask_;
    Components sets_;
    std::vector<Extent> extents_;
};

std::vector<SpanMask> siftedSets(SpanMask mask, const Sieve& sieve, Size frame) {
    return TileSets(std::move(mask), Rect::of(frame), frame).finished(sieve);
}

/// Each tile drops its own specks, and only the sets on its seams wait to be joined. So the noise
/// of a vast frame is never held, or is soon refused.
std::vector<SpanMask> setsAboveLevel(const Cut& cut, const Sieve& sieve) {
    struct Found {
        std::vector<SpanMask> whole{};
        SpanMask onSeams{};
    };
    const Size frame = cut.plane.size();
    const std::vector<Rect> tiles = cut.plane.tiles();
    std::vector<SpanMask> objects;
    std::vector<SpanMask> onSeams;
    std::uint64_t runs = 0;
    makeInWaves<int>(
        cut.plane.host().pool(), tiles.size(),
        [&](std::size_t index, int&) {
            const TileSets sets(cut.in(cut.plane.searched(tiles[index])), tiles[index], frame);
            return Found{sets.finished(sieve),
                         sets.pixelsOfThose([](const TileSets::Extent& of) { return of.onSeam; })};
        },
        [&](std::span<Found> wave) {
            for (Found& found : wave) {
                std::ranges::move(found.whole, std::back_inserter(objects));
                runs += onSeams.emplace_back(std::move(found.onSeams)).spans.size();
            }
            checkRunCount(runs);
            if (onSeams.size() < tiles.size()) {
                sieve.checkCount(objects.size(), frame, true);
            }
        });
    std::ranges::move(siftedSets(joinedAtSeams(std::move(onSeams)), sieve, frame),
                      std::back_inserter(objects));
    return objects;
}

/// Filling a hole takes in the objects that lie in it, so none is finished in its tile. But one
/// whose box has under `least` pixels can only stay too small.
std::vector<SpanMask> filledSets(const Cut& cut, const Sieve& sieve) {
    const Size frame = cut.plane.size();
    SpanMask mask = withHolesFilled(cut.plane.joined([&](const Plane::Searched& tile) {
        if (sieve.least <= 1) {
            return cut.in(tile);
        }
        return TileSets(cut.in(tile), tile.area, frame)
            .pixelsOfThose([&](const TileSets::Extent& of) {
                return of.onSeam || std::cmp_greater_equal(of.box.area(), sieve.least);
            });
    }));
    if (const SpanMask* inside = cut.plane.inside()) {
        mask = overlap(mask, *inside);
    }
    return siftedSets(std::move(mask), sieve, frame);
}

/// Those of a finder that parts them itself, less what lies outside the search.
std::vector<SpanMask> partedObjects(Plane& plane, const Settings& settings) {
    std::vector<SpanMask> objects = settings.definition().objects(plane, settings);
    const SpanMask gaps = plane.gapsMet();
    if (plane.inside() != nullptr || !gaps.spans.empty()) {
        for (SpanMask& object : objects) {
            object = without(plane.inside() != nullptr ? overlap(object, *plane.inside()) : object,
                             gaps);
        }
        std::erase_if(objects, [](const SpanMask& object) { return object.spans.empty(); });
    }
    return objects;
}

/// It reads only the tiles that the set lies in.
std::vector<SpanMask> setAt(const Cut& cut, int x, int y) {
    std::vector<SpanMask> parts;
    followSet(
        cut.plane.tiling(), {y, x, x + 1},
        [&](const Rect& tile) { return cut.in(cut.plane.searched(tile)); },
        [&](SpanMask part) {
            parts.push_back(std::move(part));
            return true;
        });
    return connectedSets(joinedAtSeams(std::move(parts)));
}

std::vector<SpanMask> splitAtNecks(std::vector<SpanMask> objects, double depth,
                                   const Plane& plane) {
    if (depth == 0) {
        return objects;
    }
    const Watershed::Apart deepEnough = [&](float peak, float neck) {
        return double{peak} - neck >= depth;
    };
    std::vector<std::vector<Basin>> parts(objects.size());
    forEachWithWatershed(objects.size(), plane.host().pool(), [&](std::size_t at, Watershed& own) {
        parts[at] = own.ofDistance(std::exchange(objects[at], {}), plane.size(), deepEnough);
    });
    objects.clear();
    for (std::vector<Basin>& some : parts) {
        for (Basin& part : some) {
            objects.push_back(std::move(part.pixels));
        }
    }
    return objects;
}

} // namespace

void checkObjectCount(std::size_t count, Size frame, bool partial, std::string_view remedy) {
    const std::size_t most =
        std::max(limits::objectsInFrame, static_cast<std::size_t>(frame.area() / 1000));
    if (count > most) {
        throw Error(fmt::format("{}{} objects are past the limit of {} in a frame; {}",
                                partial ? "over " : "", count, most, remedy));
    }
}

void sortByFirstPixels(std::vector<SpanMask>& objects) {
    const auto first = [](const SpanMask& object) {
        return std::pair(object.spans.front().y, object.spans.front().begin);
    };
    if (!std::ranges::is_sorted(objects, {}, first)) {
        std::ranges::sort(objects, {}, first);
    }
}

std::vector<SpanMask> findObjects(Plane& plane, const Settings& settings) {
    const Sieve sieve = Sieve::of(settings);
    const double depth = settings.number("split");
    const Size frame = plane.size();
    std::vector<SpanMask> objects;
    if (settings.definition().objects != nullptr) {
        objects = partedObjects(plane, settings);
    } else {
        // A part of one that is too large, or on the border, may be neither.
        const Sieve first = depth > 0 ? Sieve{sieve.least} : sieve;
        const Cut cut = Cut::of(plane, settings);
        objects = settings.flag("holes") ? setsAboveLevel(cut, first) : filledSets(cut, first);
        first.checkCount(objects.size(), frame);
        if (depth == 0) {
            sortByFirstPixels(objects);
            return objects;
        }
    }
    objects = splitAtNecks(std::move(objects), depth, plane);
    std::erase_if(objects, [&](const SpanMask& object) {
        const auto onBorder = [&](const Span& span) { return touchesBorder(span, frame); };
        return !sieve.keeps(object.count(),
                            !sieve.edges && std::ranges::any_of(object.spans, onBorder));
    });
    sieve.checkCount(objects.size(), frame);
    sortByFirstPixels(objects);
    return objects;
}

std::optional<SpanMask> objectAt(Plane& plane, const Settings& settings, int x, int y) {
    const auto holds = [&](const Span& span) {
        return span.y == y && span.begin <= x && x < span.end;
    };
    const auto misses = [&](const SpanMask& object) {
        return std::ranges::none_of(object.spans, holds);
    };
    std::vector<SpanMask> objects;
    if (settings.definition().objects != nullptr) {
        objects = partedObjects(plane, settings);
    } else {
        const Cut cut = Cut::of(plane, settings);
        objects = settings.flag("holes") ? setAt(cut, x, y) : filledSets(cut, {});
    }
    std::erase_if(objects, misses);
    objects = splitAtNecks(std::move(objects), settings.number("split"), plane);
    std::erase_if(objects, misses);
    return objects.empty() ? std::nullopt : std::optional(std::move(objects.front()));
}

} // namespace txs::finders
