#include "device/trip.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace txs::device {
namespace {

/// The chain's result everywhere but in the spared zones, in the input's format.
Frame replaceAround(Device& device, const Frame& input, const Frame& filtered, const Zones& zones) {
    Frame result = filtered;
    if (filtered.format() != input.format()) {
        const Size size = input.format().size();
        const Region everywhere = Region::polygon(
            rectangleRing({0, 0}, {1.0 * size.width, 1.0 * size.height}), FillRule::Center);
        result = device.replaceInside(input, filtered, device.rasterize({&everywhere, 1}, size));
    }
    result = device.replaceInside(std::move(result), input, zones.spared);
    return device.replaceInside(std::move(result), filtered, zones.processed);
}

/// Rounded and clamped, so that it can replace part of a frame of that type.
Frame inType(Device& device, const Frame& frame, SampleType type) {
    Image scratch;
    const auto converted =
        std::make_shared<Image>(Image::copyOf(device.pixels(frame, scratch), type));
    return device.import(converted->view(), converted);
}

/// Grey can replace part of a colour frame, but no other channels can replace its own.
void requireRoom(const ImageFormat& result, const ImageFormat& frame) {
    if (result.channels != frame.channels &&
        (result.colorChannels() != 1 || result.hasAlpha() != frame.hasAlpha())) {
        throw Error(fmt::format(
            "the chain gives {}, which cannot replace part of {}; end it with {}", describe(result),
            describe(frame), frame.colorChannels() == 1 ? "gray" : "channels"));
    }
}

} // namespace

Zones::Zones(const Masks& masks, const std::vector<bool>& isProcessed) : Zones(masks) {
    if (std::find(isProcessed.begin(), isProcessed.end(), false) == isProcessed.end()) {
        return;
    }
    std::vector<Mask> on;
    std::vector<Mask> off;
    for (std::size_t i = 0; i < masks.each().size(); ++i) {
        (isProcessed.at(i) ? on : off).push_back(masks.each()[i]);
    }
    processed = {masks.frame(), std::move(on)};
    spared = {masks.frame(), std::move(off)};
}

Zones zonesOf(Device& device, std::span<const Region> regions, Size frame) {
    std::vector<bool> isProcessed(regions.size());
    std::transform(regions.begin(), regions.end(), isProcessed.begin(),
                   [](const Region& region) { return region.processed; });
    return {device.rasterize(regions, frame), isProcessed};
}

void requireUnmoved(std::span<const FilterPlan> steps) {
    if (movementOf(steps)) {
        throw UsageError("a chain that moves pixels can neither be limited to regions nor spare "
                         "any; run that step on its own");
    }
}

Frame apply(Device& device, Frame frame, const Zones& zones, const RecipePlan& recipe,
            Frame filtered) {
    const bool partly =
        !recipe.steps.empty() && (recipe.limitToRegions || !zones.spared.each().empty());
    if (partly) {
        requireUnmoved(recipe.steps);
        requireRoom(filtered ? filtered.format() : recipe.steps.back().output, frame.format());
    }
    if (partly &&
        (filtered ? filtered.format() : recipe.steps.back().output).type != frame.format().type) {
        filtered =
            inType(device, filtered ? filtered : device.filter(frame, recipe.steps, recipe.stage),
                   frame.format().type);
    }
    if (!recipe.steps.empty() && recipe.limitToRegions && !filtered) {
        frame = device.filterInside(std::move(frame), recipe.steps, recipe.stage, zones.processed);
    } else if (!recipe.steps.empty()) {
        if (!filtered) {
            filtered = device.filter(frame, recipe.steps, recipe.stage);
        }
        if (recipe.limitToRegions) {
            frame = device.replaceInside(std::move(frame), filtered, zones.processed);
        } else if (!zones.spared.each().empty()) {
            frame = replaceAround(device, frame, filtered, zones);
        } else {
            frame = std::move(filtered);
        }
    }
    if (recipe.fill) {
        frame = device.fill(std::move(frame), recipe.fill->outside ? zones.all : zones.processed,
                            *recipe.fill);
    }
    return frame;
}

FittedSteps::FittedSteps(Device& device, const Frame& frame, std::span<const FilterPlan> planned,
                         Stage stage)
    : steps(planned) {
    for (std::size_t index = 0; index < planned.size(); ++index) {
        if (!planned[index].fit || (planned[index].tableWords > 0 && !device.info().onHost)) {
            continue;
        }
        if (own_.empty()) {
            own_.assign(planned.begin(), planned.end());
            steps = own_;
        }
        FilterPlan& step = own_[index];
        const StepInput& input = step.inputs.front();
        Frame seen = input.image         ? device.import(input.image->held().pixels, input.image)
                     : input.result == 0 ? frame
                                         : device.filter(frame, steps.first(input.result), stage);
        // A frame with missing samples comes to the host in any case.
        Device& fitter = step.leftOut && device.options().host ? device.host() : device;
        if (step.leftOut) {
            Image scratch;
            const auto floats =
                std::make_shared<Image>(step.leftOut->asFloats(device.pixels(seen, scratch)));
            seen = fitter.import(floats->view(), floats);
        }
        step.adopt(step.fit(fitter, seen));
        if (step.passesOn && !device.info().onHost) {
            step.passes =
                step.passesOn(Rect::of(input.format.size()), Rect::of(step.output.size()));
        }
    }
}

Frame transfer(Device& from, const Frame& frame, Device& to) {
    if (&from == &to) {
        return frame;
    }
    const auto kept = std::make_shared<std::pair<Frame, Image>>(frame, Image());
    return to.import(from.pixels(frame, kept->second), kept);
}

Masks transfer(Device& from, const Masks& masks, Device& to) {
    if (&from == &to) {
        return masks;
    }
    std::vector<Mask> moved;
    for (const Mask& mask : masks.each()) {
        const Frame drawn = from.draw({masks.frame(), {mask}}, false);
        moved.push_back(to.maskFrom(transfer(from, drawn, to)).each().front());
    }
    return {masks.frame(), std::move(moved)};
}

} // namespace txs::device
