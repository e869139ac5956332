#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/filter_plan.hpp"
#include "filters/definition.hpp"

namespace txs::filters {

/// What a filter's `plan` is given: its settings, its inputs, and the chain to add plans to.
class Planning {
public:
    /// A chain, as far as it is planned.
    struct Chain {
        std::vector<FilterPlan>& plans;
        StepInput input;
        /// Its samples are 0 and 1, and so a default in sample units is a share of 1.
        bool booleanInput = false;
        StepInput latest = input;
        bool boolean = booleanInput;
        /// The steps before the one in hand.
        std::span<const FilterStep> earlier{};

        /// Passes over those that are switched off.
        void add(std::span<const FilterStep> steps);
    };

    /// Throws UsageError if the step does not suit the definition.
    Planning(Chain& chain, const Definition& definition, const FilterStep& step);

    [[nodiscard]] const FilterStep& step() const { return step_; }
    /// The result that the next plan will read.
    [[nodiscard]] const StepInput& latest() const { return chain_.latest; }
    [[nodiscard]] const StepInput& chainInput() const { return chain_.input; }
    [[nodiscard]] ImageFormat input() const { return latest().format; }

    // A parameter that was left out has its default.
    [[nodiscard]] bool has(const std::string& key) const;
    [[nodiscard]] double number(const std::string& key) const;
    /// Every device computes with this float, so they start from the same bits.
    [[nodiscard]] float real(const std::string& key) const {
        return static_cast<float>(number(key));
    }
    [[nodiscard]] int whole(const std::string& key) const { return static_cast<int>(number(key)); }
    [[nodiscard]] std::vector<double> list(const std::string& key) const;
    [[nodiscard]] const std::string& choice(const std::string& key) const;
    /// Of any format. For `previous`, it adds plans that take that frame through the earlier steps.
    StepInput image(const std::string& key);
    /// The same, to be read at each pixel's own place. Throws Error unless it has the input's size,
    /// and its colours or else one.
    StepInput matchingImage(const std::string& key) { return matchingImage(key, input()); }
    StepInput matchingImage(const std::string& key, ImageFormat own);

    /// Adds a plan that gives f32, if the input is of no kernel type.
    void takeKernelType();
    /// With no inputs, it reads `latest`.
    void add(FilterPlan plan);
    /// For a filter that is made of others.
    void add(const FilterStep& other);

private:
    [[nodiscard]] const Parameter& parameter(const std::string& key) const;

    Chain& chain_;
    const Definition& definition_;
    const FilterStep& step_;
};

} // namespace txs::filters
