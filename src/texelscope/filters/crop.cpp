#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "filters/built_in.hpp"

namespace txs::filters {
namespace {

constexpr double longestCropSide = limits::coordinate - 1;

void repeatPixel(ImageView pixel, MutableImageView into) {
    const std::size_t bytes = into.format.rowBytes();
    if (bytes == 0 || into.format.height == 0) {
        return;
    }
    std::memcpy(into.data, pixel.data, pixel.format.pixelBytes());
    for (std::size_t done = pixel.format.pixelBytes(); done < bytes; done *= 2) {
        std::memcpy(into.data + done, into.data, std::min(done, bytes - done));
    }
    for (int y = 1; y < into.format.height; ++y) {
        std::memcpy(into.row(y), into.data, bytes);
    }
}

cpu::AreaKernel cropKernel(const Rect& window, std::shared_ptr<const Image> outside) {
    return [window, outside = std::move(outside)](std::span<const cpu::Patch> inputs,
                                                  const Rect& area, MutableImageView output) {
        const Rect source = area.moved(window.x, window.y);
        const Rect inside = intersect(source, Rect::of(inputs.front().frame));
        if (inside != source) {
            repeatPixel(outside->view(), output);
        }
        if (!inside.empty()) {
            copyPixels(inputs.front().at(inside), output.crop(inside.moved(-source.x, -source.y)));
        }
    };
}

Rect cropWindow(const Planning& step) {
    const Size frame = step.input().size();
    Rect window{step.whole("x"), step.whole("y")};
    window.width = step.has("width") ? step.whole("width") : frame.width - window.x;
    window.height = step.has("height") ? step.whole("height") : frame.height - window.y;
    if (window.empty()) {
        throw Error(fmt::format("crop: x={},y={} is past the {}x{} frame; move it, or give a width "
                                "and a height",
                                window.x, window.y, frame.width, frame.height));
    }
    if (std::max(window.width, window.height) >
            std::max<double>(longestCropSide, std::max(frame.width, frame.height)) ||
        window.area() > std::max<std::int64_t>(limits::defaultMaxPixels, frame.area())) {
        throw Error(fmt::format("crop: {}x{} is past the limit of {} pixels, and {} on a side",
                                window.width, window.height, limits::defaultMaxPixels,
                                longestCropSide));
    }
    return window;
}

/// One pixel. Alpha is a channel like any other, so by default the padding is transparent.
std::shared_ptr<Image> paddingOf(const Planning& step) {
    const ImageFormat format = step.input().resized({1, 1});
    std::vector<double> values = step.list("value");
    if (values.size() == 1) {
        values.assign(static_cast<std::size_t>(format.channels), double{values.front()});
    }
    if (std::cmp_not_equal(values.size(), format.channels)) {
        throw Error(fmt::format("crop: {} values do not suit a {} image; give one, or one for each "
                                "channel",
                                values.size(), describe(step.input())));
    }
    auto pixel = std::make_shared<Image>(format);
    withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        std::ranges::transform(values, pixel->samples<Sample>().begin(), [&](double value) {
            if (!holdsValue(format.type, value)) {
                throw Error(fmt::format("crop: the value {} does not fit {} samples", value,
                                        toString(format.type)));
            }
            return toSample<Sample>(value);
        });
    });
    return pixel;
}

void planCrop(Planning& step) {
    const Rect window = cropWindow(step);
    const std::shared_ptr<const Image> outside = paddingOf(step);
    std::vector parameters{static_cast<float>(window.x), static_cast<float>(window.y)};
    for (int channel = 0; channel < step.input().channels; ++channel) {
        parameters.push_back(static_cast<float>(sampleAt(outside->view(), 0, 0, channel)));
    }
    FilterPlan plan = onePass(step, {.area = cropKernel(window, outside)}, std::move(parameters));
    plan.output = plan.output.resized(window.size());
    plan.keepsAlpha = false;
    plan.moves = Transform::shift(-window.x, -window.y);
    step.add(std::move(plan));
}

} // namespace

Definition cropFilter() {
    const auto edge = [](const char* name, const char* help) {
        return Parameter{.name = name,
                         .help = help,
                         .defaultValue = 0,
                         .min = -longestCropSide,
                         .max = longestCropSide,
                         .whole = true,
                         .pixelUnits = true};
    };
    const auto side = [&](const char* name, const char* help) {
        Parameter parameter = edge(name, help);
        parameter.defaultValue = parameter.min = parameter.sliderMin = 1;
        parameter.optional = true;
        return parameter;
    };
    constexpr double largest = std::numeric_limits<float>::max();
    return {.name = "crop",
            .summary = "Cuts out a rectangle, which may pass the frame's edges",
            .group = Group::Geometry,
            .words = "cut trim pad border",
            .parameters = {edge("x", "its first column"),
                           edge("y", "its first row"),
                           side("width", "or else up to the right edge"),
                           side("height", "or else down to the bottom edge"),
                           {.name = "value",
                            .help = "past the frame: one for all channels, or one for each",
                            .kind = Parameter::Kind::List,
                            .defaultValue = 0,
                            .min = -largest,
                            .max = largest,
                            .sampleUnits = true}},
            .example = "x=-3,y=-2,value=1",
            .anyType = true,
            .movesPixels = true,
            .plan = planCrop};
}

} // namespace txs::filters
