#include "finders/search.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "core/components.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/span_algebra.hpp"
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
    /// With `partial` there may be more.
    void checkCount(std::size_t kept, bool partial = false) const {
        if (kept > limits::objectsInFrame) {
            throw Error(fmt::format("{}{} objects are past the limit of {} in a frame; drop the "
                                    "specks with min, as in min={}, or blur with sigma",
                                    partial ? "over " : "", kept, limits::objectsInFrame,
                                    std::max<std::uint64_t>(10, 2 * least)));
        }
    }
};

/// Which of a mask's connected sets are kept. With `partial` the mask goes on below, so those in
/// its last row may yet join, and are left out.
std::vector<bool> siftSets(const SpanMask& mask, const Components& sets, const Sieve& sieve,
                           Size frame, bool partial) {
    struct SetSize {
        std::uint64_t pixels = 0;
        bool onBorder = false;
        bool inLastRow = false;
    };
    std::vector<SetSize> sizes(sets.count);
    for (std::size_t at = 0; at < mask.spans.size(); ++at) {
        const Span& span = mask.spans[at];
        SetSize& size = sizes[sets.labels[at]];
        size.pixels += static_cast<std::uint64_t>(span.end - span.begin);
        size.onBorder = size.onBorder || touchesBorder(span, frame);
        size.inLastRow = span.y == mask.spans.back().y;
    }
    std::vector<bool> kept(sets.count);
    std::size_t count = 0;
    for (std::size_t set = 0; set < sets.count; ++set) {
        const SetSize& size = sizes[set];
        kept[set] = sieve.keeps(size.pixels, size.onBorder) && !(partial && size.inLastRow);
        count += kept[set] ? 1U : 0U;
    }
    sieve.checkCount(count, partial);
    return kept;
}

/// In bands, so that with a `sieve` the noise of a vast frame is refused before all of its runs are
/// held.
SpanMask aboveLevel(Plane& plane, const Settings& settings, const Sieve* sieve) {
    constexpr int pixelsInBand = 1 << 24;
    constexpr std::size_t runsThatCanBeNumbered = std::numeric_limits<std::int32_t>::max();
    const double level = settings.definition().level(plane, settings);
    const int rows = pixelsInBand / plane.size().width + 1;
    SpanMask mask;
    std::size_t runsAtNextCheck = limits::objectsInFrame;
    for (std::span<const Span> rest = plane.searched().spans; !rest.empty();) {
        const auto end = std::partition_point(rest.begin(), rest.end(), [&](const Span& span) {
            return span.y - rest.front().y < rows;
        });
        plane.threshold({rest.begin(), end}, level, settings.flag("dark"), mask);
        rest = {end, rest.end()};
        if (mask.spans.size() > runsThatCanBeNumbered) {
            throw Error(fmt::format("its objects are past the limit of {} runs of pixels; blur it "
                                    "with sigma, or crop it",
                                    runsThatCanBeNumbered));
        }
        if (sieve != nullptr && !rest.empty() && mask.spans.size() > runsAtNextCheck) {
            siftSets(mask, connectedComponents(mask, Joined::ByCorners), *sieve, plane.size(),
                     true);
            runsAtNextCheck = 3 * mask.spans.size();
        }
    }
    return mask;
}

SpanMask pixelsOfObjects(Plane& plane, const Settings& settings, const Sieve* sieve) {
    const Definition& finder = settings.definition();
    const bool fills = !settings.flag("holes");
    // Filling a hole takes in the objects that lie in it, so their count has to wait.
    SpanMask mask = finder.level != nullptr ? aboveLevel(plane, settings, fills ? nullptr : sieve)
                                            : finder.mask(plane, settings);
    if (!fills) {
        return mask;
    }
    mask = withHolesFilled(mask, plane.size());
    return plane.inside() ? overlap(mask, *plane.inside()) : std::move(mask);
}

/// Those of a finder that parts them itself, less what lies outside the search.
std::vector<SpanMask> partedObjects(Plane& plane, const Settings& settings) {
    std::vector<SpanMask> objects = settings.definition().objects(plane, settings);
    if (plane.inside() || !plane.gaps().spans.empty()) {
        for (SpanMask& object : objects) {
            object = overlap(object, plane.searched());
        }
        std::erase_if(objects, [](const SpanMask& object) { return object.spans.empty(); });
    }
    return objects;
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
        const SpanMask mask = pixelsOfObjects(plane, settings, &first);
        const Components sets = connectedComponents(mask, Joined::ByCorners);
        objects = setsOf(mask, sets, siftSets(mask, sets, first, frame, false));
        if (depth == 0) {
            return objects;
        }
    }
    objects = splitAtNecks(std::move(objects), depth, plane);
    std::erase_if(objects, [&](const SpanMask& object) {
        const auto onBorder = [&](const Span& span) { return touchesBorder(span, frame); };
        return !sieve.keeps(object.count(),
                            !sieve.edges && std::ranges::any_of(object.spans, onBorder));
    });
    sieve.checkCount(objects.size());
    std::ranges::sort(objects, {}, [](const SpanMask& object) {
        return std::pair(object.spans.front().y, object.spans.front().begin);
    });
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
        std::erase_if(objects, misses);
    } else {
        const SpanMask mask = pixelsOfObjects(plane, settings, nullptr);
        const Components sets = connectedComponents(mask, Joined::ByCorners);
        std::vector<bool> wanted(sets.count);
        if (const auto under = std::ranges::find_if(mask.spans, holds); under != mask.spans.end()) {
            wanted[sets.labels[static_cast<std::size_t>(under - mask.spans.begin())]] = true;
        }
        objects = setsOf(mask, sets, wanted);
    }
    objects = splitAtNecks(std::move(objects), settings.number("split"), plane);
    std::erase_if(objects, misses);
    return objects.empty() ? std::nullopt : std::optional(std::move(objects.front()));
}

} // namespace txs::finders
