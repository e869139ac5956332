#include "viewer/session/evaluation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/devices.hpp"

namespace txs::viewer {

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
    for (const document::StageHistory& stage : results->timings) {
        // A stage that runs once for each image, or for each program, is not worth a question.
        const bool repeats = stage.kind == StageKind::Filter || stage.kind == StageKind::Fill;
        if (repeats && stage.median() > slowStageSeconds) {
            slowWork = fmt::format("The stage '{}' took {}", stage.name,
                                   document::formatSeconds(stage.median()));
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
