#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/passes/pixel_change.hpp"
#include "engine/passes/specimen.hpp"

// Ways of doing one piece of work, timed in turns.

namespace txs::engine {

/// How one version differs from another.
struct Outcome {
    Runs before{};
    Runs after{};
    SpeedChange speed{};
    PixelChange pixels{};

    /// Such as "2.1× faster; the same pixels".
    [[nodiscard]] std::string describe() const;
};

Outcome compareVersions(const Specimen& before, const Specimen& after, const Budget& budget);

/// A device and, if it has a choice of them, a stage.
struct Route {
    device::Device* device = nullptr;
    Stage stage = Stage::Compute;

    /// "fragment", "compute", or else the device's kind.
    [[nodiscard]] std::string name() const;
    /// A shader that is written for one stage does not take the other.
    [[nodiscard]] bool takes(const ReadyPlans& work) const;
};

/// One, two or, for a device with no filters, none.
std::vector<Route> routesOf(device::Device& device);

/// Each step on its own, with its input already on the device, on each route.
struct StepTable {
    struct Row {
        /// Its place in the chain. Nothing for the last row, which is of all steps at once.
        std::optional<std::size_t> step{};
        std::string name{};
        /// For each route. Nothing where it does not take the step.
        std::vector<std::optional<Runs>> runs{};

        /// The route that beats every other by more than the noise, if there is one.
        [[nodiscard]] std::optional<std::size_t> fastest() const;
    };

    std::vector<std::string> routes{};
    /// What those are, as `describeTimer` says.
    std::string note{};
    std::vector<Row> rows{};
};

/// The budget is each row's. There is a row for all steps only if there are several steps and
/// several routes.
StepTable timeSteps(const Specimen& specimen, std::span<const Route> routes, const Budget& budget);

/// One compute shader at each work-group size that its source allows.
struct GroupSweep {
    struct Row {
        /// Empty for the size that the shader has.
        Size group{};
        /// Against that size. Nothing if the driver refused this one, and `error` says why.
        std::optional<Outcome> outcome{};
        std::string error{};

        [[nodiscard]] std::string name() const;
    };

    std::string name{};
    /// The first is as it was written. There are none if its source fixes its size.
    std::vector<Row> rows{};

    /// One sentence: the best size that keeps the pixels, or why there is none.
    [[nodiscard]] std::string conclusion() const;
};

/// Whether a user's shader of the chain runs as a compute pass.
bool hasComputeShader(std::span<const FilterPlan> plans, Stage stage);
/// One for each of those. The budget is each one's.
std::vector<GroupSweep> sweepWorkGroups(const ReadyPlans& chain, const Budget& budget);

} // namespace txs::engine
