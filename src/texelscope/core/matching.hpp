#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/region.hpp"

// Sets found regions against true ones. docs/instances.md gives the rules.

namespace txs {

/// One frame's regions. Those with a class id have a class, whatever their names are.
struct ClassedRegions {
    std::span<const Region> regions{};
    bool namesAreClasses = false;
};

/// The names of classes, by their ids.
using ClassNames = std::map<std::string, std::string, std::less<>>;

/// Adds the classes that have both a name and an id, but for ids that are there already.
void learnClasses(const ClassedRegions& side, ClassNames& names);
/// Its name or else, with none among `names`, its id. Empty if the region has no class.
std::string classOf(const Region& region, bool namesAreClasses, const ClassNames& names);
/// What classes are compared by: letter case is passed over.
std::string classKey(std::string name);

struct MatchCounts {
    std::uint64_t truth = 0;
    std::uint64_t found = 0;
    std::uint64_t matched = 0;
    /// The pixels in both unions, and in either.
    std::uint64_t sharedPixels = 0;
    std::uint64_t eitherPixels = 0;

    // NaN where both sides are empty.
    [[nodiscard]] double f1() const;
    [[nodiscard]] double pixelIou() const;
    MatchCounts& operator+=(const MatchCounts& more);
};

struct MatchOptions {
    /// A pair's IoU is over this.
    double iou = 0.5;
    bool ignoreClasses = false;
    /// For regions that have only a class id. It may be null.
    const ClassNames* names = nullptr;
};

struct MatchedRegion {
    std::shared_ptr<const SpanMask> pixels{};
    /// As `classOf`.
    std::string className{};
    /// Its place on the other side.
    std::optional<std::size_t> partner{};
    /// With its partner, or else the best with any region of the other side.
    double iou = 0;
};

struct Matching {
    std::vector<MatchedRegion> truth{};
    std::vector<MatchedRegion> found{};
    MatchCounts counts{};
    /// How many more pairs there would be, were classes ignored.
    std::uint64_t partedByClass = 0;

    /// By name. A pair counts under its true region's class or, if that has none, the other's.
    [[nodiscard]] std::vector<std::pair<std::string, MatchCounts>> byClass() const;
};

/// Of their pixels within `area`. Time follows the regions, and the pairs that touch.
Matching matchRegions(const ClassedRegions& truth, const ClassedRegions& found, const Rect& area,
                      const MatchOptions& options = {});

} // namespace txs
