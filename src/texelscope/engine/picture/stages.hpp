#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/trip.hpp"
#include "engine/picture/picture.hpp"
#include "io/regions/region_file.hpp"
#include "measures/findings.hpp"

// The one way through the engine: a picture's regions (`regionsOn`, then `place`), its processing
// (`process`) and its figures (`figuresOf`). A batch runs all three, and the viewer caches each.

namespace txs::engine {

/// The recipe's plans for a picture, with its `previous` for a step that reads that.
RecipePlan planFor(const Recipe& recipe, const Picture& picture);

/// The frame that regions are wanted on: a picture's own or, if a chain moves its pixels, the
/// result.
struct Ground {
    Ground(Size size = {}, const std::optional<Movement>& moves = {})
        : frame(size), movement(moves) {}
    Ground(const Picture& picture, const RecipePlan& recipe);

    Size frame;
    std::optional<Movement> movement{};

    [[nodiscard]] Region follow(const Region& region) const;
    [[nodiscard]] Mark follow(const Mark& mark) const;
    /// The part of `frame` that an area of the picture goes to.
    [[nodiscard]] Rect follow(const Rect& area) const;
    bool operator==(const Ground&) const = default;
};

/// A picture's regions, with their pixels on one device.
struct PlacedRegions {
    /// One for each of the zones' masks, in their positions.
    std::vector<std::shared_ptr<const Region>> each{};
    device::Zones zones{};
    /// A region that is tied to a channel keeps to it.
    bool byPosition = false;

    PlacedRegions() = default;
    /// Of masks that are there already.
    PlacedRegions(std::vector<std::shared_ptr<const Region>> regions, const device::Masks& masks,
                  bool keepToChannels);

    [[nodiscard]] std::optional<std::size_t> channelOf(std::size_t region) const;
};

/// `owner` keeps the regions.
PlacedRegions place(device::Device& device, std::span<const Region> regions,
                    const std::shared_ptr<const void>& owner, const Ground& ground);
/// The set may be null, for none.
PlacedRegions place(device::Device& device, const std::shared_ptr<const io::RegionSet>& set,
                    const Ground& ground);

/// A picture that has been through a recipe, on the device that did it.
struct Processed {
    device::Frame frame{};
    MissingSamples missing{};
    measures::Place place{};
    /// Where the picture's points have gone, if the chain moved them.
    std::optional<Movement> movement{};

    [[nodiscard]] Ground ground() const { return {frame.format().size(), movement}; }
};

/// The picture's place, as it is after the chain.
measures::Place placeAfter(const Picture& picture, const RecipePlan& recipe);

/// Work that a caller has kept from before. Either may be empty.
struct KeptWork {
    device::Frame imported{};
    /// The chain's result for the whole frame.
    device::Frame filtered{};
};

/// The chain, its limit to the regions, and the fill. The regions are on the recipe's Ground.
/// The result may share the picture's pixels.
Processed process(device::Device& device, const Picture& picture, const PlacedRegions& regions,
                  const RecipePlan& recipe, const KeptWork& kept = {});

/// What still holds of frames of that format, once they have been through the recipe.
Metadata metadataAfter(Metadata metadata, const ImageFormat& input, const RecipePlan& recipe);

/// The result in ordinary memory. It is valid while `processed`, `source` and `scratch` are.
Picture pictureOf(device::Device& device, const Processed& processed, const Picture& source,
                  Image& scratch);

/// What the columns need, of each region or, with null, of the whole frame. Missing samples are
/// left out. A region's shape stays that of all its pixels, as it does where some are NaN.
device::Pending<measures::Findings> figuresOf(device::Device& device, const Processed& processed,
                                              const PlacedRegions* regions,
                                              const measures::Columns& columns);

/// The whole frame's sums by any method, likewise.
device::Pending<std::vector<ChannelSum>> sumsOf(device::Device& device, const Processed& processed,
                                                const SumOptions& options);

/// The values that its calibration gives, with NaN for missing samples. Nothing if it has none.
std::optional<Processed> calibrated(device::Device& device, const Processed& processed);

/// The frame, as floats with NaN for any missing samples, which every device leaves out.
device::Frame withNanForMissing(device::Device& device, const Processed& processed);

} // namespace txs::engine
