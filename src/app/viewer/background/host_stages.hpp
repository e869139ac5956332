#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "engine/picture/stages.hpp"
#include "engine/profile/profile.hpp"
#include "gl/device.hpp"
#include "viewer/background/cached.hpp"
#include "viewer/background/object_stages.hpp"
#include "viewer/background/results.hpp"

namespace txs::viewer {

struct ObjectFigures {
    std::shared_ptr<const FoundObjects> found{};
    measures::Columns columns{};
    measures::Findings findings{};
};

/// The area, and then the chosen ones. The count would say the same again.
measures::Columns objectColumns(const Request& request);

struct LineProfile {
    engine::Profile profile{};
    std::string unit{};
    std::string error{};
};

/// The stages of the pipeline that run on the CPU whatever the device: objects, a line and scores.
class HostStages {
public:
    using Devices = HostDevices;

    ObjectStages objects;

    /// Sets the results' objects, line and score.
    void measure(const Request& request, const Devices& devices, const engine::Processed& processed,
                 std::uint64_t revision, Results& results);
    void clear();

private:
    Cached<std::uint64_t, engine::Processed> onHost_;
    Cached<std::tuple<std::uint64_t, std::uint64_t, measures::Columns>,
           std::shared_ptr<const ObjectFigures>>
        figures_;
    Cached<std::tuple<std::uint64_t, Mark>, std::shared_ptr<const LineProfile>> line_;
    Cached<std::tuple<std::shared_ptr<const Frame>, std::shared_ptr<const ScoreSubject>>,
           std::shared_ptr<const FrameScore>>
        score_;
};

} // namespace txs::viewer
