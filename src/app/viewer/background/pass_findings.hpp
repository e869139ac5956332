#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/passes/faults.hpp"
#include "engine/passes/passes.hpp"
#include "engine/passes/races.hpp"
#include "gl/textures.hpp"

namespace txs::viewer {

/// What the window wants to know of the chain's passes, besides their faults.
struct PassQuestions {
    /// Warm times, of each joined step on its own too, and what the last edit changed.
    bool timed = false;
    /// The copy bandwidth.
    bool detailed = false;
    bool sideBySide = false;
    bool sweep = false;
    /// The pass whose picture the canvas is to show.
    std::string picture{};
    bool operator==(const PassQuestions&) const = default;
};

struct PassPicture {
    std::string name{};
    std::shared_ptr<const gl::GpuImage> image{};
    /// Its faults, but for NaN, which has a colour of its own. Null if there are none.
    std::shared_ptr<const gl::RegionMask> marks{};
};

/// A pointer is null until the idle view has got to it, and again after an edit.
struct PassFindings {
    /// The chain's passes, then the fill and the regions' figures.
    std::vector<engine::PassRow> rows{};
    /// Where they were taken, and how.
    std::string timer{};
    /// Bytes a second, or 0.
    double copyBandwidth = 0;
    /// Null too if there is no earlier version.
    std::shared_ptr<const engine::Outcome> edit{};
    /// On the device in use. Only if some steps were joined.
    std::shared_ptr<const engine::StepTable> alone{};
    std::shared_ptr<const engine::StepTable> sideBySide{};
    bool canSweep = false;
    std::shared_ptr<const std::vector<engine::GroupSweep>> sweeps{};
    bool checkable = false;
    std::shared_ptr<const std::vector<engine::Fault>> faults{};
    /// Why some of that could not be had, such as a lack of memory.
    std::string problem{};
    /// Null too if the chain has no such pass.
    std::shared_ptr<const PassPicture> picture{};

    /// Of all rows.
    [[nodiscard]] double seconds() const;
    /// Of one step of the chain, once that is warm. One that was joined is timed on its own.
    [[nodiscard]] std::optional<double> secondsOf(std::size_t step) const;
    [[nodiscard]] bool cold() const { return !rows.empty() && rows[0].times.warm.each.empty(); }
    [[nodiscard]] bool hasChain() const {
        return std::ranges::any_of(rows, &engine::PassRow::hasPicture);
    }
};

} // namespace txs::viewer
