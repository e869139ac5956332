#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/span_mask.hpp"
#include "engine/passes/specimen.hpp"

namespace txs::engine {

/// Pixels that a pass got wrong.
struct Fault {
    enum class Kind : std::uint8_t { Unwritten, NotANumber, Infinite, Unsteady, StageDependent };

    Kind kind{};
    /// As `findPass` takes it.
    std::string pass{};
    /// On the pass's own target, which has that size. Never empty.
    std::shared_ptr<const SpanMask> where{};
    Size target{};
    /// Of its step's result.
    Size frame{};
    /// The largest difference, where two results were compared.
    double largest = 0;

    /// The same pixels, on the step's result.
    [[nodiscard]] SpanMask onFrame() const;
    /// One line, such as "blur.comp: 960 pixels were never written, the first at 0, 476".
    [[nodiscard]] std::string describe() const;
};

/// Whether `findFaults` has anything to look at: a user's shader, or a result in floats.
bool mayHaveFaults(std::span<const FilterPlan> plans);

/// In the order of the passes. Each step is given the same input every time, so that a fault is
/// laid to the step that makes it. NaN and infinity count in a shader's pass that has a greater
/// share of them than its input, and in a built-in filter whose inputs have none.
std::vector<Fault> findFaults(const ReadyPlans& chain);

} // namespace txs::engine
