#include "engine/passes/specimen.hpp"

#include <memory>
#include <utility>

#include "core/user_shader.hpp"

namespace txs::engine {

void changeShader(FilterPlan& plan, const std::function<void(UserShader&)>& change) {
    if (plan.shader) {
        const auto copy = std::make_shared<UserShader>(*plan.shader);
        change(*copy);
        plan.shader = copy;
    }
}

Image ReadyPlans::result() const {
    const device::Frame frame = plans.empty() ? input : run();
    Image pixels(frame.format());
    device->download(frame, pixels.view());
    return pixels;
}

Contender ReadyPlans::contender() const {
    return {device, [ready = *this] { static_cast<void>(ready.run()); }};
}

ReadyPlans ReadyPlans::part(std::size_t first, std::size_t end) const {
    const auto between = [&](std::size_t from, std::size_t to) {
        const auto some = std::span(plans).subspan(from, to - from);
        return ReadyPlans{device, input, {some.begin(), some.end()}, stage};
    };
    ReadyPlans own = between(first, end);
    if (first > 0) {
        own.input = between(0, first).run();
    }
    for (FilterPlan& plan : own.plans) {
        for (StepInput& read : plan.inputs) {
            if (!read.image && read.result < first) {
                const auto kept = std::make_shared<Image>(between(0, read.result).result());
                read.image = std::make_shared<StepImage>(
                    StepImage{.pixels = std::as_const(*kept).view(), .owner = kept});
            }
            read.result = read.image ? 0 : read.result - first;
        }
    }
    return own;
}

void ReadyPlans::forEachStep(const std::function<void(const ReadyPlans&)>& visit) const {
    for (std::size_t first = 0, end = 0; first < plans.size(); first = end) {
        while (end < plans.size() && plans[end].step == plans[first].step) {
            ++end;
        }
        giveWay(*device);
        visit(part(first, end));
    }
}

Specimen::Specimen(device::Device& device, Picture picture, device::Frame imported,
                   FilterChain steps, RecipePlan plan, PlacedRegions regions)
    : picture_(std::move(picture)), steps_(std::move(steps)), regions_(std::move(regions)),
      plan_(std::move(plan)) {
    for (FilterPlan& step : plan_.steps) {
        changeShader(step, [](UserShader& shader) { shader.after = nullptr; });
    }
    chain_ = {&device, std::move(imported), plan_.steps, plan_.stage};
}

Specimen Specimen::of(device::Device& device, const Picture& picture, const Recipe& recipe) {
    const device::Frame imported = device.import(picture.pixels);
    // A GPU holds samples that are of no kernel type as f32.
    Picture held = picture;
    held.pixels.format = imported.format();
    return {device, picture, imported, recipe.chain, planFor(recipe, held)};
}

Processed Specimen::run() const {
    return process(device(), picture_, regions_, plan_, {chain_.input});
}

Contender Specimen::contender() const {
    return {&device(), [this] { static_cast<void>(run()); }};
}

} // namespace txs::engine
