#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/matching.hpp"
#include "engine/inputs/input.hpp"
#include "io/regions/region_file.hpp"

namespace txs::engine {

struct OverlapSpec {
    std::shared_ptr<io::RegionSource> truth{};
    double iou = 0.5;
    bool ignoreClasses = false;
    /// Found regions that have a lower score are left out.
    std::optional<double> minScore{};
    /// Only these classes or, of true regions that have none, these names. With none, all.
    std::vector<std::string> select{};
    /// A row for each class.
    bool byClass = false;
    /// All frames are pooled.
    bool total = false;
    /// Only so many rows, from the lowest F1 up. With 0, all of them, in order.
    std::size_t worst = 0;
    /// Told of each frame of the inputs, by any thread and in any order. May be empty.
    std::function<void(Position, const MatchCounts&)> scored{};
};

/// A set's regions, as `matchRegions` takes them.
ClassedRegions classedRegions(const io::RegionSet& set);

struct MatchedFrame {
    /// Less those that the spec leaves out, so in the order of the matching's. Never null.
    std::shared_ptr<const io::RegionSet> truth{};
    std::shared_ptr<const io::RegionSet> found{};
    Matching matching{};
    /// What its regions told of their classes.
    ClassNames names{};
    /// Why the found regions have nothing for its image, or empty. It then has none.
    std::string lacking{};
};

/// Gets both sides of a frame, and matches them. Threads may share one.
class FrameScorer {
public:
    /// Gives the frame's regions in a source, as `regionsOn` does.
    using Ask = std::function<std::shared_ptr<const io::RegionSet>(io::RegionSource&)>;

    /// Both outlive it.
    FrameScorer(const OverlapSpec& spec, io::RegionSource& found);

    /// Whether `regionsOn` looks at the picture's samples.
    [[nodiscard]] bool needsPixels() const;
    /// `imageId` is the true regions' own for the image, if it is known.
    [[nodiscard]] MatchedFrame match(Size size, const Ask& ask,
                                     const std::string& imageId = {}) const;

private:
    const OverlapSpec& spec_;
    io::RegionSource& found_;
    bool sharesIds_;
    ClassNames listed_;
};

} // namespace txs::engine
