#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/passes/specimen.hpp"

namespace txs::engine {

/// Where a timed pass lies among a chain's plans.
struct PassPlace {
    /// Several if they were joined into one pass.
    std::size_t firstPlan = 0;
    std::size_t lastPlan = 0;
    /// Among the first plan's. Nothing stands for the last plan's result.
    std::optional<std::size_t> pass{};
};

/// By its name, which is its stage's without the word "filter". Nothing if no plan has that name.
std::optional<PassPlace> findPass(std::string_view name, std::span<const FilterPlan> plans);

/// The name of one of a user's shader's passes.
std::string shaderPassName(const FilterPlan& plan, std::size_t pass);

struct PassRow {
    /// That of a pass, or else of the stage.
    std::string name{};
    StageTimes times{};
    /// The chain's steps that it does. With none, it is other work, such as a fill.
    std::vector<std::size_t> steps{};
    /// It is no conversion around a user's shader, and writes pixels.
    bool hasPicture = false;

    [[nodiscard]] bool joined() const { return steps.size() > 1; }
};

/// One for each stage but compiling.
std::vector<PassRow> passRows(const Runs& runs, std::span<const FilterPlan> plans);

/// What a pass wrote, stretched to the size of its step's result. It is unrounded f32, with 1 as
/// full scale, but for a built-in filter's last pass.
Image pictureOfPass(const ReadyPlans& chain, const PassPlace& place);

/// Runs one plan, a user's shader, and shows each pass to `look`, as ShaderWatch describes.
void watchPasses(ReadyPlans shader, float unwritten,
                 const std::function<void(std::size_t pass, Image unrounded)>& look);

/// Each pixel of the result is the one under its centre.
Image stretched(Image image, Size size);

} // namespace txs::engine
