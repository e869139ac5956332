#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/error.hpp"
#include "cpu/warp_kernels.hpp"
#include "filters/moving.hpp"

namespace txs::filters {
namespace {

/// Its determinant is lost in the rounding of its own terms, or its inverse is too large to use.
bool isSingular(const Transform& transform) {
    const auto& [a, b, c, d, e, f, g, h, i] = transform.matrix;
    double determinant = 0;
    double size = 0;
    for (const double term :
         {a * e * i, b * f * g, c * d * h, -c * e * g, -b * d * i, -a * f * h}) {
        determinant += term;
        size += std::abs(term);
    }
    return std::abs(determinant) <= 1e-14 * size ||
           !std::ranges::all_of(transform.inverse().matrix,
                                [](double entry) { return std::abs(entry) < 1e30; });
}

/// Throws UsageError if it is no matrix that can be undone.
Transform matrixOf(const FilterStep& step) {
    Transform transform;
    if (!step.sets("matrix")) {
        return transform;
    }
    const auto given = step.lists.find("matrix");
    const std::size_t count = given != step.lists.end() ? given->second.size() : 1;
    if (count != 6 && count != 9) {
        throw UsageError(fmt::format("warp: matrix needs 6 or 9 numbers, and has {}; give them by "
                                     "rows, as in matrix=1/0/20/0/1/10",
                                     count));
    }
    std::ranges::copy(given->second, transform.matrix.begin());
    if (isSingular(transform)) {
        throw UsageError(
            fmt::format("warp: the matrix {} is singular, so it would flatten the frame "
                        "to a line or a point; check that it is given by rows",
                        fmt::join(given->second, "/")));
    }
    return transform;
}

/// By warping an image that is NaN at those pixels, and 0 elsewhere.
SpanMask warpedReaders(const SpanMask& pixels, const Transform& moves, bool linear, Size input,
                       Size output) {
    const Rect read = pixels.bounds();
    const Rect area = moves.boxAround(read.empty() ? read : read.grown(1), 1, Rect::of(output));
    if (area.empty()) {
        return {};
    }
    const ImageFormat pixel{1, 1, 1, SampleType::F32};
    Image marks = Image::zeros(pixel.resized(read.size()));
    MissingSamples{{pixels.moved(-read.x, -read.y)}}.paint(marks.view(), NAN);
    Image warped(pixel.resized(area.size()));
    cpu::warpKernel(cpu::warpPlaces(moves.inverse(), linear), linear,
                    std::make_shared<Image>(Image::zeros(pixel)))(
        std::array{cpu::Patch{marks.view(), read, input}}, area, warped.view());
    const MissingSamples found = MissingSamples::equalTo(warped.view(), NAN);
    return found.empty() ? SpanMask() : found.channels.front().moved(area.x, area.y);
}

void planWarp(Planning& step) {
    const bool linear = step.choice("method") == "linear";
    if (linear) {
        step.takeKernelType();
    }
    const Size input = step.input().size();
    const Size size = checkedSize(step, step.has("width") ? step.number("width") : input.width,
                                  step.has("height") ? step.number("height") : input.height);
    const Transform moves = matrixOf(step.step());
    const Transform places = cpu::warpPlaces(moves.inverse(), linear);
    const std::shared_ptr<const Image> outside = paddingOf(step);
    const auto passesOn = [=](const Rect& from, const Rect& to) {
        ShaderPass pass{.file = "filter/warp.glsl",
                        .entry = linear ? "linearPixel" : "nearestPixel",
                        .constants = {cpu::warpPlaceBits}};
        for (const double entry : places.matrix) {
            const auto most = static_cast<float>(entry);
            pass.parameters.insert(pass.parameters.end(), {most, static_cast<float>(entry - most)});
        }
        for (const int origin : {to.x, to.y, from.x, from.y}) {
            pass.parameters.push_back(static_cast<float>(origin));
        }
        appendPadding(pass.parameters, *outside);
        return std::vector{std::move(pass)};
    };
    FilterPlan plan =
        movingPlan(step, size, moves, cpu::warpKernel(places, linear, outside), passesOn);
    plan.reach = 1;
    plan.readers = [=](const SpanMask& pixels) {
        return warpedReaders(pixels, moves, linear, input, size);
    };
    step.add(std::move(plan));
}

} // namespace

Definition warpFilter() {
    return {
        .name = "warp",
        .summary = "Moves the frame by an affine or a perspective matrix",
        .group = Group::Geometry,
        .words = "affine perspective homography transform angle shear shift translate align",
        .parameters = {{.name = "matrix",
                        .help =
                            "6 or 9 numbers by rows, from the input's positions to the result's",
                        .kind = Parameter::Kind::List,
                        .min = -1e18,
                        .max = 1e18,
                        .sliderMin = -2,
                        .sliderMax = 2,
                        .optional = true},
                       sideParameter("width", "or else the input's"),
                       sideParameter("height", "or else the input's"),
                       paddingParameter(),
                       {.name = "method",
                        .help = "nearest keeps values as they are",
                        .kind = Parameter::Kind::Choice,
                        .choices = {"linear", "nearest"}}},
        .example = "matrix=0.96/-0.28/9/0.28/0.96/-7",
        .tolerance = 1,
        .anyType = true,
        .movesPixels = true,
        .check = [](const FilterStep& step) { matrixOf(step); },
        .plan = planWarp};
}

} // namespace txs::filters
