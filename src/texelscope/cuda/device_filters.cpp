// The Device's calls that need the ability `filters`.

#include <algorithm>
#include <deque>

#include "cuda/device.hpp"
#include "cuda/frames.hpp"
#include "device/trip.hpp"

namespace txs::cuda {

using device::Frame;
using device::Masks;

namespace {

Rect boundsOf(const Scene& scene) {
    return Rect::between(scene.bounds.left, scene.bounds.top, scene.bounds.right,
                         scene.bounds.bottom);
}

bool hasUserShader(Chain steps) {
    return std::ranges::any_of(steps, [](const FilterPlan& step) { return !step.cpu; });
}

} // namespace

Pixels Device::imageOnCard(const std::shared_ptr<const StepImage>& image) {
    const std::lock_guard lock(imagesMutex_);
    auto found = stepImages_.find(image);
    if (found == stepImages_.end()) {
        found = stepImages_.emplace(image, import(image->held().pixels)).first;
    }
    return pixelsOf(found->second);
}

void Device::standIn(const std::shared_ptr<const StepImage>& image, Frame frame) {
    const std::lock_guard lock(imagesMutex_);
    stepImages_[image] = std::move(frame);
}

void Device::runChains(const Frame& frames, std::span<const Chain> chains, const Pixels& into) {
    const Pixels from = pixelsOf(frames);
    const auto onCard = [this](const auto& image) { return imageOnCard(image); };
    if (std::ranges::any_of(chains, hasUserShader)) {
        device::refuse("cuda", abilities.lacking({.shaders = true}), "gl");
    }
    {
        const std::lock_guard lock(imagesMutex_);
        std::erase_if(stepImages_, [](const auto& kept) { return kept.first.expired(); });
    }
    const auto isFitted = [](const FilterPlan& step) { return step.fit && step.tableWords == 0; };
    if (std::ranges::none_of(chains,
                             [&](Chain chain) { return std::ranges::any_of(chain, isFitted); })) {
        cuda::filter(queue_, from, chains, into, onCard);
        return;
    }
    std::deque<device::FittedSteps> fitted;
    std::vector<Chain> each;
    for (std::size_t frame = 0; frame < from.view.frames; ++frame) {
        const Frame one = wrap(from.frames(frame, 1).view, frames.format(), from.blueFirst);
        each.push_back(
            fitted.emplace_back(*this, one, chains[chains.size() > 1 ? frame : 0], Stage::Compute)
                .steps);
    }
    cuda::filter(queue_, from, each, into, onCard);
}

void Device::filterEach(const Frame& frames, std::span<const Chain> chains, const Frame& into) {
    runChains(frames, chains, pixelsOf(into));
}

Frame Device::filter(const Frame& frame, std::span<const FilterPlan> steps, Stage,
                     const Frame& into) {
    Frame result =
        into ? into
             : allocate(steps.empty() ? frame.format() : steps.back().output, viewOf(frame).frames);
    filterEach(frame, {&steps, 1}, result);
    return result;
}

Frame Device::replaceInside(Frame frame, const Frame& filtered, const Masks& masks) {
    Pixels part = pixelsOf(filtered);
    part.area = boundsOf(sceneOf(masks));
    if (!part.area.empty()) {
        frame = writable(std::move(frame));
        cuda::replaceInside(queue_, pixelsOf(frame), frame.format(), part, sceneOf(masks));
    }
    return frame;
}

Frame Device::filterInside(Frame frame, std::span<const FilterPlan> steps, Stage,
                           const Masks& masks) {
    const Rect bounds = boundsOf(sceneOf(masks));
    if (!bounds.empty() && !steps.empty()) {
        const Pixels filtered =
            Pixels::scratch(queue_, steps.back().output, bounds, viewOf(frame).frames);
        runChains(frame, {&steps, 1}, filtered);
        frame = writable(std::move(frame));
        cuda::replaceInside(queue_, pixelsOf(frame), frame.format(), filtered, sceneOf(masks));
    }
    return frame;
}

device::Pending<device::Histogram> Device::histogram(const Frame& frame,
                                                     const device::HistogramQuery& query) {
    using device::histogramBins;
    const Masks masks = query.mask ? Masks(frame.format().size(), {query.mask}) : Masks();
    Pixels rows = pixelsOf(frame);
    rows.blueFirst = false;
    rows.area = Rect::between(0, std::max(query.top, 0), rows.area.width,
                              std::min(query.bottom, rows.area.height));
    const double binsPerUnit =
        query.high > query.low ? histogramBins / (query.high - query.low) : 0;
    return countBins(queue_, rows, query.mask ? &sceneOf(masks) : nullptr,
                     static_cast<float>(query.low), static_cast<float>(binsPerUnit), histogramBins)
        .then([](const std::vector<Word>& counts) {
            device::Histogram channels;
            for (auto first = counts.begin(); first != counts.end(); first += histogramBins) {
                channels.emplace_back(first, first + histogramBins);
            }
            return channels;
        });
}

} // namespace txs::cuda
