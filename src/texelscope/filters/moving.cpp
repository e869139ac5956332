#include "filters/moving.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace txs::filters {

Parameter sideParameter(const char* name, const char* help) {
    return {.name = name,
            .help = help,
            .min = 1,
            .max = limits::coordinate - 1,
            .sliderMin = 1,
            .whole = true,
            .pixelUnits = true,
            .optional = true};
}

Size checkedSize(const Planning& step, double width, double height) {
    // A frame that is past them already may stay as large.
    const Size frame = step.input().size();
    const double longest =
        std::max<double>(limits::coordinate - 1, std::max(frame.width, frame.height));
    const auto most = std::max<std::int64_t>(limits::defaultMaxPixels, frame.area());
    if (std::max(width, height) > longest || width * height > static_cast<double>(most)) {
        throw Error(fmt::format(
            "{}: {:.0f}x{:.0f} is past the limit of {} pixels, and {} on a side; "
            "ask for a smaller result",
            step.step().name, width, height, limits::defaultMaxPixels, limits::coordinate - 1));
    }
    return {static_cast<int>(width), static_cast<int>(height)};
}

Parameter paddingParameter() {
    constexpr double largest = std::numeric_limits<float>::max();
    return {.name = "value",
            .help = "past the frame: one for all channels, or one for each",
            .kind = Parameter::Kind::List,
            .defaultValue = 0,
            .min = -largest,
            .max = largest,
            .sampleUnits = true};
}

std::shared_ptr<const Image> paddingOf(const Planning& step) {
    const ImageFormat format = step.input().resized({1, 1});
    const std::string& name = step.step().name;
    std::vector<double> values = step.list("value");
    if (values.size() == 1) {
        values.assign(static_cast<std::size_t>(format.channels), double{values.front()});
    }
    if (std::cmp_not_equal(values.size(), format.channels)) {
        throw Error(fmt::format("{}: {} values do not suit a {} image; give one, or one for each "
                                "channel",
                                name, values.size(), describe(step.input())));
    }
    const auto pixel = std::make_shared<Image>(format);
    withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        std::ranges::transform(values, pixel->samples<Sample>().begin(), [&](double value) {
            if (!holdsValue(format.type, value)) {
                throw Error(fmt::format("{}: the value {} does not fit {} samples", name, value,
                                        toString(format.type)));
            }
            return toSample<Sample>(value);
        });
    });
    return pixel;
}

void appendPadding(std::vector<float>& parameters, const Image& pixel) {
    for (int channel = 0; channel < pixel.format().channels; ++channel) {
        parameters.push_back(static_cast<float>(sampleAt(pixel.view(), 0, 0, channel)));
    }
    parameters.resize(parameters.size() + 3);
}

FilterPlan movingPlan(const Planning& step, Size size, const Transform& moves,
                      cpu::AreaKernel kernel, decltype(FilterPlan::passesOn) passesOn) {
    FilterPlan plan = onePass(step, {.area = std::move(kernel)});
    plan.passes = passesOn(Rect::of(step.input().size()), Rect::of(size));
    plan.passesOn = std::move(passesOn);
    plan.output = plan.output.resized(size);
    plan.keepsAlpha = false;
    plan.moves = moves;
    return plan;
}

} // namespace txs::filters
