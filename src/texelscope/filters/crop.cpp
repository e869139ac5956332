#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "filters/moving.hpp"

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
    checkedSize(step, window.width, window.height);
    return window;
}

void planCrop(Planning& step) {
    const Rect window = cropWindow(step);
    const std::shared_ptr<const Image> outside = paddingOf(step);
    const auto passesOn = [=](const Rect& input, const Rect& output) {
        ShaderPass pass{.file = "filter/crop.glsl",
                        .parameters = {static_cast<float>(window.x + output.x - input.x),
                                       static_cast<float>(window.y + output.y - input.y)}};
        appendPadding(pass.parameters, *outside);
        return std::vector{std::move(pass)};
    };
    step.add(movingPlan(step, window.size(), Transform::shift(-window.x, -window.y),
                        cropKernel(window, outside), passesOn));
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
    return {.name = "crop",
            .summary = "Cuts out a rectangle, which may pass the frame's edges",
            .group = Group::Geometry,
            .words = "cut trim pad border",
            .parameters = {edge("x", "its first column"), edge("y", "its first row"),
                           sideParameter("width", "or else up to the right edge"),
                           sideParameter("height", "or else down to the bottom edge"),
                           paddingParameter()},
            .example = "x=-3,y=-2,value=1",
            .anyType = true,
            .movesPixels = true,
            .plan = planCrop};
}

} // namespace txs::filters
