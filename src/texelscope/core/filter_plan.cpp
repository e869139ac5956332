#include "core/filter_plan.hpp"

#include <algorithm>
#include <mutex>

#include "core/user_shader.hpp"
#include "core/windows.hpp"

#include "core/convex.hpp"

namespace txs {
namespace {

StepImage readPart(const Windows& windows, const Rect& area) {
    const auto pixels = std::make_shared<Image>();
    MissingSamples missing = windows.read(area, *pixels);
    return {pixels->view(), std::move(missing), pixels};
}

} // namespace

std::shared_ptr<const StepImage> inWindows(const ImageFormat& format, Windows windows) {
    struct Whole {
        std::mutex mutex;
        std::optional<StepImage> image;
    };
    StepImage image{.pixels = {format}, .windows = std::make_shared<Windows>(std::move(windows))};
    image.readWhole = [from = image.windows, all = Rect::of(format.size()),
                       whole = std::make_shared<Whole>()]() -> const StepImage& {
        const std::scoped_lock lock(whole->mutex);
        return whole->image ? *whole->image : whole->image.emplace(readPart(*from, all));
    };
    return std::make_shared<StepImage>(std::move(image));
}

std::shared_ptr<const StepImage> partOf(const std::shared_ptr<const StepImage>& image,
                                        const Rect& area) {
    return std::make_shared<StepImage>(
        image->windows ? readPart(*image->windows, area)
                       : StepImage{image->pixels.crop(area), image->missing.cropped(area), image});
}

std::shared_ptr<const StepImage> inFloats(const StepImage& image) {
    if (image.asFloats) {
        return image.asFloats;
    }
    if (image.windows) {
        Windows floats = *image.windows;
        floats.read = [stored = image.windows](const Rect& area, Image& into) {
            MissingSamples missing = stored->read(area, into);
            into = Image::copyOf(into.view(), SampleType::F32);
            return missing;
        };
        return inWindows(image.pixels.format.retyped(SampleType::F32), std::move(floats));
    }
    const auto floats = std::make_shared<Image>(Image::copyOf(image.pixels, SampleType::F32));
    return std::make_shared<StepImage>(StepImage{floats->view(), image.missing, floats});
}

ShaderPass::Kind ShaderPass::kind() const {
    return entry.ends_with("Point")   ? Kind::Point
           : entry.ends_with("Run")   ? Kind::Run
           : entry.ends_with("Count") ? Kind::Count
           : entry.ends_with("Table") ? Kind::Table
                                      : Kind::Pixel;
}

void FilterPlan::adopt(FilterPlan fitted) {
    passes = std::move(fitted.passes);
    passesOn = std::move(fitted.passesOn);
    cpu = std::move(fitted.cpu);
    fit = nullptr;
    fitInTiles = nullptr;
    tableWords = 0;
}

Rect FilterPlan::needs(std::size_t input, const Rect& area) const {
    // Persistent buffers are filled whole, however little of the result is wanted.
    if (shader && (input > 0 || !shader->targets.empty())) {
        return Rect::of(inputs[input].format.size());
    }
    if (input > 0 || area.empty()) {
        return area;
    }
    const Rect frame = Rect::of(inputs.front().format.size());
    return moves ? moves->inverse().boxAround(area, reach, frame)
                 : intersect(area.grown(reach), frame);
}

void FilterPlan::addNeeds(const Rect& area, std::span<Rect> results) const {
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (!inputs[input].image) {
            Rect& needed = results[inputs[input].result];
            needed = enclose(needed, needs(input, area));
        }
    }
}

std::size_t lastReader(std::span<const FilterPlan> steps, std::size_t result) {
    const auto isIt = [&](const StepInput& input) {
        return !input.image && input.result == result;
    };
    std::size_t step = steps.size();
    while (step > result && std::ranges::none_of(steps[step - 1].inputs, isIt)) {
        --step;
    }
    return step;
}

bool feedsOnlyNext(std::span<const FilterPlan> steps, std::size_t result) {
    if (result >= steps.size() || lastReader(steps, result) != result + 1) {
        return false;
    }
    const std::span<const StepInput> inputs = steps[result].inputs;
    return std::ranges::none_of(inputs.subspan(1), [&](const StepInput& input) {
        return !input.image && input.result == result;
    });
}

std::optional<Movement> movementOf(std::span<const FilterPlan> steps) {
    std::optional<Movement> whole;
    // From the result backwards, each frame on the way cuts what is shown.
    std::array<Point, 4> frame{};
    std::vector<Point> shown;
    for (std::size_t result = steps.size(); result > 0;) {
        const FilterPlan& step = steps[result - 1];
        result = step.inputs.front().result;
        if (!step.moves) {
            continue;
        }
        if (!whole) {
            frame = cornersOf(Rect::of(step.output.size()));
            shown.assign(frame.begin(), frame.end());
        }
        whole = whole ? step.moves->then(*whole) : *step.moves;
        std::array<Point, 4> input = cornersOf(Rect::of(step.inputs.front().format.size()));
        if (!whole->crossesHorizon(input)) {
            std::ranges::transform(input, input.begin(), *whole);
            shown = clippedRing(std::move(shown), input);
        }
    }
    if (whole && !std::ranges::equal(shown, frame)) {
        whole->shown = std::move(shown);
    }
    return whole;
}

} // namespace txs
