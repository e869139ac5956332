#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "engine/objects/finder.hpp"
#include "engine/profile/profile.hpp"
#include "gl/device.hpp"
#include "measures/findings.hpp"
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
    /// The frame once it has been through the plan.
    struct Processed {
        const device::Frame& frame;
        const RecipePlan& plan;
        std::uint64_t revision;
    };

    /// All the objects as one mask on the worker, or an empty value if there are none.
    device::Mask findObjects(const Request& request, const Devices& devices);
    /// Sets the results' objects and line.
    void measure(const Request& request, const Devices& devices, const Processed& processed,
                 Results& results);
    void clear();

private:
    struct Pixels {
        Image scratch{};
        /// Both may own what `view` shows.
        std::shared_ptr<const Frame> source{};
        device::Frame processed{};
        ImageView view{};
        MissingSamples missing{};
    };

    FoundObjects find(const Request& request, const Devices& devices);
    const Pixels& pixelsOf(const Request& request, device::Device& worker,
                           const Processed& processed);

    /// The finder reads it.
    std::shared_ptr<const Frame> searched_;
    std::optional<engine::ObjectFinder> finder_;
    Cached<std::pair<std::shared_ptr<const Frame>, ObjectSpec>, std::shared_ptr<const FoundObjects>>
        found_;
    Cached<std::uint64_t, std::shared_ptr<const Pixels>> pixels_;
    Cached<std::tuple<std::uint64_t, std::uint64_t, measures::Columns, PixelSize>,
           std::shared_ptr<const ObjectFigures>>
        figures_;
    Cached<std::tuple<std::uint64_t, Mark, PixelSize>, std::shared_ptr<const LineProfile>> line_;
};

} // namespace txs::viewer
