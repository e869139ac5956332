#include "core/pass_chain.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "core/error.hpp"

namespace txs {
namespace {

bool isLonePoint(const FilterPlan& step) {
    return step.passes.size() == 1 && step.passes.front().kind() == ShaderPass::Kind::Point;
}

} // namespace

JoinedSteps JoinedSteps::from(std::span<const FilterPlan> steps, std::size_t first) {
    const bool builtIn = steps[first].cpu != nullptr;
    std::size_t further = steps[first].inputs.size() - 1;
    std::size_t count = 1;
    while (builtIn && count < mostSteps && feedsOnlyNext(steps, first + count) &&
           isLonePoint(steps[first + count])) {
        further += steps[first + count].inputs.size() - 1;
        if (further > mostFurtherInputs) {
            break;
        }
        ++count;
    }
    return {steps.subspan(first, count)};
}

std::vector<const StepInput*> JoinedSteps::inputs() const {
    std::vector<const StepInput*> all{head().inputs.data()};
    for (const FilterPlan& plan : plans) {
        for (const StepInput& further : std::span(plan.inputs).subspan(1)) {
            all.push_back(&further);
        }
    }
    return all;
}

ImageFormat JoinedSteps::formatOf(std::size_t pass) const {
    if (isLast(pass)) {
        return output();
    }
    const ShaderPass& own = head().passes[pass];
    ImageFormat format = input().retyped(own.type);
    format.channels = own.channels > 0 ? own.channels : format.channels;
    return own.size.area() > 0 ? format.resized(own.size) : format;
}

Rect JoinedSteps::areaOf(std::size_t pass, const Rect& area) const {
    const ShaderPass& own = head().passes[pass];
    const Rect whole = Rect::of(formatOf(pass).size());
    return isLast(pass)          ? area
           : own.area            ? intersect(own.area(area), whole)
           : own.size.area() > 0 ? whole
                                 : head().needs(0, area);
}

bool JoinedSteps::stillRead(std::size_t pass, std::size_t now) const {
    return pass == now || std::ranges::any_of(std::span(head().passes).subspan(now + 1),
                                              [pass](const ShaderPass& later) {
                                                  return std::ranges::count(later.reads, pass) > 0;
                                              });
}

std::string JoinedSteps::name() const {
    std::string all = head().name;
    for (const FilterPlan& joined : plans.subspan(1)) {
        all += "+" + joined.name;
    }
    return all;
}

std::string JoinedSteps::nameOf(std::size_t pass) const {
    const std::size_t passes = head().passes.size();
    // The steps that were joined run in the last pass alone.
    return passes == 1 ? name()
                       : fmt::format("{} {}/{}{}", head().name, pass + 1, passes,
                                     isLast(pass) ? name().substr(head().name.size()) : "");
}

bool passesAlpha(const FilterPlan& plan) {
    return plan.keepsAlpha && plan.inputs.front().format.hasAlpha() && plan.output.hasAlpha();
}

int channelsFrom(const ImageFormat& format, int first) {
    return std::min(first < format.channels ? format.channels - first : format.channels, 4);
}

Rect blocksOver(const Rect& area, Size block) {
    return Rect::between(area.x / block.width, area.y / block.height,
                         divideRoundingUp(area.right(), block.width),
                         divideRoundingUp(area.bottom(), block.height));
}

std::vector<Rect> neededByPasses(std::span<const FilterPlan> steps, const Rect& wanted) {
    std::vector<Rect> needed(steps.size() + 1);
    needed.back() = wanted;
    for (std::size_t result = steps.size(); result > 0; --result) {
        const FilterPlan& step = steps[result - 1];
        step.addNeeds(needed[result], needed);
        if (const StepInput& input = step.inputs.front(); step.tableWords > 0 && !input.image) {
            needed[input.result] = Rect::of(input.format.size());
        }
    }
    return needed;
}

void requirePasses(std::span<const FilterPlan> steps) {
    for (const FilterPlan& step : steps) {
        if (step.passes.empty() && !step.shader) {
            throw DeviceError(
                fmt::format("only the CPU filters {} samples; choose it as the device",
                            toString(step.inputs.front().format.type)));
        }
    }
}

} // namespace txs
