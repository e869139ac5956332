#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "document/value_range.hpp"
#include "engine/objects/derived_regions.hpp"
#include "gl/device.hpp"
#include "viewer/background/cached.hpp"
#include "viewer/background/results.hpp"

namespace txs::viewer {

struct HostDevices {
    device::Device& host;
    device::Device& worker;
    /// Null off the pipeline's thread. Nothing is then made for the canvas.
    gl::Device* screen;
};

/// Regions as a few masks, so that drawing costs the same however many there are. Two that touch
/// are in different ones, so that the edge between them shows.
using OutlineLayers = std::vector<std::shared_ptr<const gl::RegionMask>>;

using SharedSpans = std::vector<std::shared_ptr<const SpanMask>>;
OutlineLayers layersOf(const SharedSpans& masks, Size frame, gl::Device& screen);

struct ObjectLayers {
    OutlineLayers kept{};
    OutlineLayers dropped{};
    OutlineLayers parents{};
};

/// What the finder was shown.
struct SearchedPicture {
    int channel = 0;
    int channels = 1;
    /// Preparing has made others of them, so the frame's names do not hold.
    bool remade = false;
    /// Of the samples that a level is set against.
    document::Spread bars{};
    std::optional<double> level{};
};

/// What the regions' recipe makes of the frame on screen.
struct FoundObjects {
    SearchedPicture searched{};
    /// Why there are none, such as the limit on their number.
    std::string error{};
    /// Those that have rows, and the pixels of each.
    std::vector<Region> regions{};
    std::vector<std::shared_ptr<const SpanMask>> spans{};
    std::vector<Rect> bounds{};
    /// How many were tested, and how many of those were kept.
    std::size_t candidates = 0;
    std::size_t kept = 0;
    /// Of the column that was asked for, among the candidates.
    document::Spread spread{};

    /// Those with rows as one region, for a fill or a limit.
    std::shared_ptr<const Region> all{};
    device::Mask pixels{};
    /// What is outlined and, unless the frame is large, its masks.
    SharedSpans keptSpans{};
    SharedSpans droppedSpans{};
    SharedSpans parentSpans{};
    ObjectLayers layers{};

    /// The one that holds that pixel.
    [[nodiscard]] std::optional<std::size_t> at(int x, int y) const;
};

/// The picture in which objects are sought.
struct PreparedPicture {
    std::shared_ptr<const gl::GpuImage> textures{};
    /// One for each channel.
    std::vector<engine::Window> windows{};
};

/// Whether the drawn regions have rows just as they are, which their own panel shows.
bool leavesRegionsAlone(const RegionRecipe& recipe);

/// The engine's stages of a RegionRecipe, each made again only when what it depends on has changed.
class ObjectStages {
public:
    /// Null where the recipe leaves the regions as they are. `chain` is the one that could be run.
    const std::shared_ptr<const FoundObjects>&
    update(const Request& request, const FilterChain& chain, const HostDevices& devices);
    /// Null unless it is asked for, and could be made.
    std::shared_ptr<const PreparedPicture> preparedPicture(const Request& request,
                                                           const HostDevices& devices);
    [[nodiscard]] const std::shared_ptr<const FoundObjects>& latest() const { return *found_; }
    [[nodiscard]] std::uint64_t revision() const { return found_.revision(); }
    void clear();

private:
    struct Sought {
        engine::Candidates candidates{};
        SearchedPicture searched{};
        std::string error{};
        SharedSpans parentSpans{};
        OutlineLayers parentLayers{};
    };
    struct Tested {
        engine::TestedFigures figures{};
        std::string error{};
    };

    Sought seek(const Request& request, const RegionRecipe& recipe, const HostDevices& devices);
    std::vector<Region> findInside(const RegionRecipe& recipe, std::optional<SpanMask> inside,
                                   device::Device& host, SearchedPicture& searched);
    FoundObjects choose(const Request& request, const RegionRecipe& recipe,
                        const measures::Columns& columns, const HostDevices& devices) const;

    /// The finder reads the prepared picture, which may be the frame's own pixels.
    std::shared_ptr<const Frame> frame_;
    FilterChain preparedBy_;
    std::shared_ptr<const engine::Picture> prepared_;
    std::optional<engine::ObjectFinder> finder_;
    Cached<std::shared_ptr<const engine::Picture>, std::shared_ptr<const PreparedPicture>> shown_;
    /// With the regions that take part, or else the highest number of those that they follow.
    Cached<
        std::tuple<std::shared_ptr<const Frame>, RegionRecipe, document::ItemList, std::uint64_t>,
        Sought>
        sought_;
    Cached<std::tuple<std::uint64_t, measures::Columns, FilterChain, std::optional<PixelSize>>,
           Tested>
        tested_;
    Cached<std::tuple<std::uint64_t, std::vector<Condition>, std::string>,
           std::shared_ptr<const FoundObjects>>
        found_;
};

} // namespace txs::viewer
