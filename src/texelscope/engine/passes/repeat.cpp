#include "engine/passes/repeat.hpp"

#include <fmt/core.h>

namespace txs::engine {
namespace {

std::vector<StageEvent> finishedStages(device::Device& device) {
    device.finish();
    return device.options().timeline->takeEvents();
}

} // namespace

void giveWay(const device::Device& device) {
    if (const auto& cancelled = device.options().cancelled; cancelled && cancelled()) {
        throw Cancelled();
    }
}

std::vector<Runs> repeatInTurns(std::span<const Contender> contenders, const Budget& budget,
                                const RunSeen& seen) {
    for (const Contender& contender : contenders) {
        finishedStages(*contender.device);
    }
    std::vector<Runs> runs(contenders.size());
    double start = 0;
    double used = 0;
    for (std::size_t round = 0; used < 1; ++round) {
        for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
            const std::size_t index = round % 2 == 0 ? turn : contenders.size() - 1 - turn;
            const Contender& contender = contenders[index];
            giveWay(*contender.device);
            contender.run();
            const std::vector<StageEvent> stages = finishedStages(*contender.device);
            runs[index].add(stages);
            if (seen) {
                seen(stages, used);
            }
        }
        start = round == 0 ? nowSeconds() : start;
        used = budget.used(round, nowSeconds() - start);
    }
    return runs;
}

Runs repeat(const Contender& work, const Budget& budget, const RunSeen& seen) {
    return repeatInTurns({&work, 1}, budget, seen).front();
}

std::string describeTimer(device::Device& device) {
    const device::Info info = device.info();
    if (info.software) {
        return fmt::format("{} is {}, in software: its times are not a GPU's.", info.kind,
                           info.model);
    }
    if (info.onHost) {
        return fmt::format("{} has {}.", info.kind, info.model);
    }
    return fmt::format("{} is {}, {}.", info.kind, info.model,
                       device.clock() == Clock::Gpu ? "by its own timers"
                                                    : "timed by waiting for each pass");
}

} // namespace txs::engine
