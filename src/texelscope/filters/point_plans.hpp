#pragma once

#include <cstdint>

#include "filters/planning.hpp"

// Pointwise plans that other filters are made of. Each names its own inputs.

namespace txs::filters {

/// Full scale becomes full scale or, with `keepValues`, values stay.
FilterPlan convertPlan(const StepInput& input, SampleType type, bool keepValues);

enum class Arithmetic : std::uint8_t { Add, Subtract, Difference, Multiply, Divide };

/// Both are of kernel types, and `other` has the colours of `own` or else one.
FilterPlan arithmeticPlan(Arithmetic operation, const StepInput& own, const StepInput& other);

/// The input if it is of a kernel type, or else a result that it adds with the same values as f32.
StepInput inKernelType(Planning& step, const StepInput& input);

/// A function of a file in shaders/filter, or the kernel. The output has the first input's format.
FilterPlan pointPlan(std::vector<StepInput> inputs, cpu::Step kernel, ShaderPass pass);

} // namespace txs::filters
