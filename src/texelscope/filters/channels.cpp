#include <fmt/core.h>

#include "core/error.hpp"
#include "cpu/move_kernels.hpp"
#include "filters/built_in.hpp"

namespace txs::filters {
namespace {

void planChannels(Planning& step) {
    const ImageFormat input = step.input();
    std::vector<int> order;
    for (const double channel : step.list("order")) {
        if (channel >= input.channels) {
            throw Error(fmt::format("channels: a {} image has no channel {}; count from 0 to {}",
                                    describe(input), channel, input.channels - 1));
        }
        order.push_back(static_cast<int>(channel));
    }
    FilterPlan plan = onePass(step, cpu::pickChannels(input, order));
    plan.passes.front().entry = "filterPixel";
    plan.passes.front().picks = order;
    plan.output.channels = static_cast<int>(order.size());
    // Only alpha stays alpha.
    const bool endsInAlpha = input.hasAlpha() && order.back() == input.channels - 1;
    plan.output.dataChannels =
        input.dataChannels || order.size() > 4 || (order.size() % 2 == 0 && !endsInAlpha);
    plan.keepsAlpha = false;
    plan.sources = std::move(order);
    step.add(std::move(plan));
}

} // namespace

Definition channelsFilter() {
    return {.name = "channels",
            .summary = "Picks, reorders or repeats channels",
            .group = Group::Color,
            .words = "split extract select swap bgr rgb alpha band",
            .parameters = {{.name = "order",
                            .help = "the input's channel, from 0, for each of the result's",
                            .kind = Parameter::Kind::List,
                            .defaultValue = 0,
                            .max = 65535,
                            .sliderMax = 3,
                            .whole = true}},
            .example = "order=0/0/0",
            .anyType = true,
            .plan = planChannels};
}

} // namespace txs::filters
