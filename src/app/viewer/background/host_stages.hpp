#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "engine/objects/derived_regions.hpp"
#include "engine/picture/stages.hpp"
#include "engine/profile/profile.hpp"
#include "gl/device.hpp"
#include "viewer/background/cached.hpp"
#include "viewer/background/results.hpp"

namespace txs::viewer {

/// The histogram that a level is set against, in few enough bars to draw.
struct LevelBars {
    std::vector<std::uint64_t> counts{};
    document::Interval range{};
    /// The samples are whole numbers.
    bool whole = false;
};

struct FoundObjects {
    ObjectSpec spec{};
    int channel = 0;
    double level = 0;
    LevelBars bars{};
    /// Why there are none, such as the limit on their number.
    std::string error{};
    std::vector<Region> regions{};
    std::vector<Rect> bounds{};
    /// All of them as one mask, so that drawing costs the same however many there are.
    std::shared_ptr<const Region> all{};
    device::Mask pixels{};
    std::shared_ptr<const gl::RegionMask> mask{};

    /// The one that holds that pixel.
    [[nodiscard]] std::optional<std::size_t> at(int x, int y) const;
};

struct ObjectFigures {
    std::shared_ptr<const FoundObjects> found{};
    measures::Columns columns{};
    measures::Findings findings{};
};

struct LineProfile {
    engine::Profile profile{};
    std::string unit{};
    std::string error{};
};

/// The stages of the pipeline that run on the CPU whatever the device: objects, and a line.
class HostStages {
public:
    struct Devices {
        device::Device& host;
        device::Device& worker;
        gl::Device& screen;
    };

    /// Null unless objects are asked for.
    const FoundObjects* findObjects(const Request& request, const Devices& devices);
    /// Sets the results' objects and line.
    void measure(const Request& request, const Devices& devices, const engine::Processed& processed,
                 std::uint64_t revision, Results& results);
    void clear();

private:
    FoundObjects find(const Request& request, const RegionRecipe& recipe, const Devices& devices);

    /// The finder reads the picture, which may be the frame's own pixels.
    std::shared_ptr<const Frame> searched_;
    FilterChain preparedBy_;
    std::shared_ptr<const engine::Picture> prepared_;
    std::optional<engine::ObjectFinder> finder_;
    /// With the regions that they lie in, or else the highest number of those that they follow.
    Cached<std::tuple<std::shared_ptr<const Frame>, document::Setup, std::vector<document::Item>,
                      std::uint64_t>,
           std::shared_ptr<const FoundObjects>>
        found_;
    Cached<std::uint64_t, engine::Processed> onHost_;
    Cached<std::tuple<std::uint64_t, std::uint64_t, measures::Columns>,
           std::shared_ptr<const ObjectFigures>>
        figures_;
    Cached<std::tuple<std::uint64_t, Mark>, std::shared_ptr<const LineProfile>> line_;
};

} // namespace txs::viewer
