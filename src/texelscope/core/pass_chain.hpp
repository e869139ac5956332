#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/filter_plan.hpp"

// How a chain falls into passes, which is the same on GL and on CUDA.

namespace txs {

/// A plan, and the Points after it that join its last pass. Each of those takes the rounded result
/// of the one before, which never leaves the registers.
struct JoinedSteps {
    static constexpr std::size_t mostSteps = 12;
    static constexpr std::size_t mostFurtherInputs = 4;

    std::span<const FilterPlan> plans{};

    /// As many as can join the plan at `first`.
    static JoinedSteps from(std::span<const FilterPlan> steps, std::size_t first);

    [[nodiscard]] const FilterPlan& head() const { return plans.front(); }
    [[nodiscard]] const ImageFormat& input() const { return head().inputs.front().format; }
    [[nodiscard]] const ImageFormat& output() const { return plans.back().output; }
    /// The head's first input, and then the further inputs of each plan in turn.
    [[nodiscard]] std::vector<const StepInput*> inputs() const;
    [[nodiscard]] bool isLast(std::size_t pass) const { return pass + 1 == head().passes.size(); }
    /// Of a pass of the head that makes pixels.
    [[nodiscard]] ImageFormat formatOf(std::size_t pass) const;
    /// The part of its result that this area of the output is made from.
    [[nodiscard]] Rect areaOf(std::size_t pass, const Rect& area) const;
    /// Whether any pass after `now` reads the result of `pass`.
    [[nodiscard]] bool stillRead(std::size_t pass, std::size_t now) const;
    /// For a timeline: such as "gaussian+threshold", and "gaussian 2/2+threshold".
    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::string nameOf(std::size_t pass) const;
};

/// Whether a plan's output gets the alpha of its input.
bool passesAlpha(const FilterPlan& plan);
/// How many channels a pass takes, of those from `first` on. Past the last, it takes the first
/// ones.
int channelsFrom(const ImageFormat& format, int first);
/// The blocks of that size that an area touches, counted from (0, 0).
Rect blocksOver(const Rect& area, Size block);

/// For each result of a chain, the part that `wanted` of the last is made from.
std::vector<Rect> neededByPasses(std::span<const FilterPlan> steps, const Rect& wanted);

/// Throws DeviceError for a step that has no passes.
void requirePasses(std::span<const FilterPlan> steps);

} // namespace txs
