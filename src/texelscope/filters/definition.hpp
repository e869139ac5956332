#pragma once

#include <string>
#include <vector>

#include "core/filter_plan.hpp"
#include "core/recipe.hpp"

namespace txs::filters {

/// Declared once. The help text, the checks, the sliders and the conformance cases come from it.
struct Parameter {
    std::string name{};
    std::string help{};
    double defaultValue = 1;
    /// A value outside these is wrong usage.
    double min = 0;
    double max = 1;
    /// The part of the range that a slider shows.
    double sliderMin = 0;
    double sliderMax = 1;
    bool whole = false;
    /// The value is in sample units. Its default and slider range are shares of full scale.
    bool sampleUnits = false;
};

struct Definition {
    std::string name{};
    std::string summary{};
    std::vector<Parameter> parameters{};
    /// How many levels the CPU and GL may differ by on integer images.
    int tolerance = 0;
    /// It treats all colours alike, and up like down, so BGR or a flipped image needs no copy.
    bool symmetric = false;
    /// The step has passed `validate`, and holds a value for every parameter.
    FilterPlan (*plan)(const FilterStep& step, const ImageFormat& input) = nullptr;
};

} // namespace txs::filters
