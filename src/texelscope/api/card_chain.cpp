#include "card_chain.hpp"

#include <algorithm>

#include "filters/catalogue.hpp"
#include "frames.hpp"

namespace txs::api {
namespace {

/// Whether nothing reads the pixels of the frame before until the card does.
bool canLeavePrevious(const Steps& steps) {
    const auto namesOnlyFiles = [](const FilterStep& step) {
        return std::ranges::all_of(step.images, [](const auto& named) {
            return named.second.kind == Operand::Kind::File;
        });
    };
    return std::ranges::all_of(steps.chain,
                               [&](const FilterStep& step) {
                                   return plansFromFormats(step.name) || namesOnlyFiles(step);
                               }) &&
           std::ranges::none_of(steps.plans, [](const FilterPlan& plan) {
               return plan.fit && plan.tableWords == 0;
           });
}

} // namespace

std::shared_ptr<const Steps> stepsOn(Backend& backend, const texelscope::Filters& chain,
                                     const Strided& view) {
    std::shared_ptr<const Steps> steps = Steps::of(chain, view.view().shape);
    for (const auto& data : steps->cardImages) {
        backend.check(*data->onCard);
    }
    return steps;
}

Steps withImagesFor(Backend& backend, const device::Device& worker, Steps steps) {
    for (const auto& data : std::exchange(steps.cardImages, {})) {
        const Strided view(*data->onCard);
        if (&worker == &backend.device() && backend.takes(view, true)) {
            for (Run run; run.first < view.count(); ++run.first) {
                backend.standIn(data->images[run.first], backend.lend(view, run));
            }
            continue;
        }
        device::Device& host = &worker == &backend.device()
                                   ? backend.worker({&view}, {.trueColors = true})
                                   : backend.device().host();
        const Frames onHost(backend, host, view);
        const auto copied = std::make_shared<texelscope::Filters::Data>(*data);
        for (std::size_t frame = 0; frame < view.count(); ++frame) {
            copied->images[frame] = copyForStep(onHost.view(), frame);
        }
        copied->setIn(steps.chain, 0);
        std::replace(steps.ownValues.begin(), steps.ownValues.end(), data,
                     std::shared_ptr<const texelscope::Filters::Data>(copied));
        steps.plans = filters::plan(steps.chain, steps.input, steps.boolean);
    }
    return steps;
}

void filterBatch(Backend& backend, const Strided& source, const Steps& steps,
                 const Strided& target) {
    const std::size_t first = source.view().firstFrame;
    const bool leavesPrevious = steps.inTurn && canLeavePrevious(steps);
    std::vector<std::vector<FilterPlan>> own;
    FramePlans plans(backend, steps, source, {0, source.count()});
    std::shared_ptr<const StepImage> previous;
    for (Run run; (steps.inTurn || steps.varies()) && run.first < source.count(); ++run.first) {
        const device::Frame frame = backend.lend(source, run);
        own.push_back(leavesPrevious ? steps.plansOf(first + run.first, previous)
                                     : plans.next(backend.device(), frame));
        if (leavesPrevious) {
            previous = formatOnly(steps.input);
            backend.standIn(previous, frame);
        }
    }
    std::vector<std::span<const FilterPlan>> chains(own.begin(), own.end());
    if (chains.empty()) {
        chains.emplace_back(steps.plans);
    }
    backend.filterTogether(source, chains, target);
}

} // namespace txs::api
