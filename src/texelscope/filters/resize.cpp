#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/error.hpp"
#include "cpu/resize_kernels.hpp"
#include "filters/moving.hpp"

namespace txs::filters {
namespace {

/// A GPU takes up to this many taps for each pixel in one pass.
constexpr int mostTapsInOnePass = 25;

const std::vector<std::string>& resamplingNames() {
    static const std::vector<std::string> names{"linear", "cubic", "area", "nearest"};
    return names;
}

void checkResize(const FilterStep& step) {
    const std::array ways{step.sets("width") || step.sets("height"), step.sets("long"),
                          step.sets("factor")};
    if (std::ranges::count(ways, true) > 1) {
        throw UsageError("resize: the size is given in more than one way; keep width and height, "
                         "or long, or factor");
    }
}

Size resizedSize(const Planning& step) {
    const Size input = step.input().size();
    const auto scaled = [&](const char* key, int side) {
        const auto [to, from] =
            step.has(key)        ? std::pair(step.number(key), side)
            : step.has("width")  ? std::pair(step.number("width"), input.width)
            : step.has("height") ? std::pair(step.number("height"), input.height)
            : step.has("long") ? std::pair(step.number("long"), std::max(input.width, input.height))
            : step.has("factor") ? std::pair(step.number("factor"), 1)
                                 : std::pair(1.0, 1);
        return std::max(1.0, std::nearbyint(side * to / from));
    };
    return checkedSize(step, scaled("width", input.width), scaled("height", input.height));
}

/// As resize.glsl reads it: the length of an entry, and then that of each of those pixels. The
/// input starts at `origin`.
void appendTaps(std::vector<float>& parameters, const cpu::Taps& taps, cpu::Taps::Range pixels,
                int origin) {
    const std::size_t length = static_cast<std::size_t>(taps.most) + 2;
    std::size_t at = parameters.size() + 1;
    parameters.resize(at + length * static_cast<std::size_t>(pixels.end - pixels.begin));
    parameters[at - 1] = static_cast<float>(length);
    for (int pixel = pixels.begin; pixel < pixels.end; ++pixel, at += length) {
        parameters[at] = static_cast<float>(taps.rangeOf(pixel).begin - origin);
        parameters[at + 1] = static_cast<float>(taps.weightsOf(pixel).size());
        std::ranges::copy(taps.weightsOf(pixel), &parameters[at + 2]);
    }
}

std::vector<ShaderPass> resizePasses(const std::shared_ptr<const cpu::ResizeTaps>& taps,
                                     const Rect& input, const Rect& output) {
    const bool inOne = std::int64_t{taps->columns.most} * taps->rows.most <= mostTapsInOnePass;
    std::vector<ShaderPass> passes(inOne ? 1 : 2, {.file = "filter/resize.glsl"});
    ShaderPass& first = passes.front();
    ShaderPass& last = passes.back();
    appendTaps(first.parameters, taps->columns, {output.x, output.right()}, input.x);
    appendTaps(last.parameters, taps->rows, {output.y, output.bottom()}, input.y);
    if (inOne) {
        first.entry = "bothPixel";
        first.taps = taps->columns.most * taps->rows.most;
        return passes;
    }
    first.entry = "alongPixel";
    first.taps = taps->columns.most;
    first.size = {output.width, input.height};
    first.area = [=](const Rect& part) {
        if (part.empty()) {
            return Rect{};
        }
        const cpu::Taps::Range rows =
            taps->rows.readBy({output.y + part.y, output.y + part.bottom()});
        return Rect::between(part.x, rows.begin - input.y, part.right(), rows.end - input.y);
    };
    last.entry = "acrossPixel";
    last.taps = taps->rows.most;
    return passes;
}

SpanMask readersOf(const cpu::ResizeTaps& taps, const SpanMask& pixels) {
    std::vector<Span> spans;
    for (const Span& span : pixels.spans) {
        const cpu::Taps::Range columns = taps.columns.readersOf({span.begin, span.end});
        const cpu::Taps::Range rows = taps.rows.readersOf({span.y, span.y + 1});
        for (int y = rows.begin; y < rows.end && columns.begin < columns.end; ++y) {
            spans.push_back({y, columns.begin, columns.end});
        }
    }
    return SpanMask::fromSpans(std::move(spans));
}

void planResize(Planning& step) {
    const auto method = static_cast<cpu::Resampling>(
        std::ranges::find(resamplingNames(), step.choice("method")) - resamplingNames().begin());
    if (method != cpu::Resampling::Nearest) {
        step.takeKernelType();
    }
    const Size input = step.input().size();
    const Size size = resizedSize(step);
    const bool antialias = step.whole("antialias") != 0;
    const auto taps = std::make_shared<const cpu::ResizeTaps>(
        cpu::ResizeTaps{{input.width, size.width, method, antialias},
                        {input.height, size.height, method, antialias}});
    const Transform moves{
        {1.0 * size.width / input.width, 0, 0, 0, 1.0 * size.height / input.height, 0, 0, 0, 1}};
    FilterPlan plan = movingPlan(step, size, moves, cpu::resizeKernel(step.input(), taps),
                                 std::bind_front(resizePasses, taps));
    plan.reach = std::max(taps->columns.reach, taps->rows.reach);
    plan.readers = [taps](const SpanMask& pixels) { return readersOf(*taps, pixels); };
    step.add(std::move(plan));
}

} // namespace

Definition resizeFilter() {
    return {
        .name = "resize",
        .summary = "Changes the frame's size",
        .group = Group::Geometry,
        .words = "size shrink enlarge zoom rescale resample downsample upsample thumbnail bin",
        .parameters = {sideParameter("width", "alone, it keeps the frame's shape"),
                       sideParameter("height", "likewise"),
                       sideParameter("long", "or else the longer side"),
                       {.name = "factor",
                        .help = "or else times both sides",
                        .min = 1e-6,
                        .max = 1e5,
                        .sliderMin = 0.05,
                        .sliderMax = 4,
                        .optional = true},
                       {.name = "method",
                        .help =
                            "area is the mean under a pixel, and nearest keeps values as they are",
                        .kind = Parameter::Kind::Choice,
                        .choices = resamplingNames()},
                       {.name = "antialias",
                        .help = "0 does not widen linear and cubic when they shrink, as in OpenCV",
                        .whole = true}},
        .example = "factor=0.6",
        .tolerance = 1,
        .anyType = true,
        .movesPixels = true,
        .check = checkResize,
        .plan = planResize};
}

} // namespace txs::filters
