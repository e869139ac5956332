#include "viewer/session/evaluation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/devices.hpp"

namespace txs::viewer {

WorkDevice Evaluation::deviceOn(const Frame* frame, const FilterChain& chain) const {
    return frame != nullptr && frame->pyramid && !engine::hasShader(chain)
               ? WorkDevice{engine::deviceKinds().data()}
               : device;
}

bool Evaluation::noticeSlowness(double measuring) {
    constexpr double slowStageSeconds = 0.2;
    constexpr double slowRunSeconds = 3;
    constexpr std::string_view slowRun = "Measuring is slow";
    if (slowWork == slowRun && measuring == 0) {
        slowWork.clear();
        return true;
    }
    if (!mayOffer || !slowWork.empty() || !results->worker.software) {
        return false;
    }
    for (const engine::PassRow& row : results->passes.rows) {
        // A first run also compiles, so it counts only where no other will follow.
        const bool telling = !row.times.warm.each.empty() || !request.passes.timed;
        if (telling && row.times.kind != StageKind::Reduce &&
            row.times.seconds() > slowStageSeconds) {
            slowWork = fmt::format("The pass '{}' took {}", row.name,
                                   engine::formatSeconds(row.times.seconds()));
        }
    }
    if (slowWork.empty() && measuring > slowRunSeconds) {
        slowWork = slowRun;
    }
    return !slowWork.empty();
}

const WorkDevice* Evaluation::offer() const {
    const auto found = std::ranges::find_if(workDevices(), [&](const WorkDevice& candidate) {
        return candidate != device &&
               candidate.can().covers(engine::abilitiesFor(request.recipe.chain));
    });
    return mayOffer && !slowWork.empty() && found != workDevices().end() ? &*found : nullptr;
}

} // namespace txs::viewer
