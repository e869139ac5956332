#include "shader_runs.hpp"

#include <algorithm>
#include <utility>

#include "core/user_shader.hpp"

namespace txs::api {

ShaderRuns::Chain& ShaderRuns::find(Key key) {
    constexpr std::size_t mostKept = 16;
    if (const auto known = std::ranges::find(chains_, key, &Chain::key); known != chains_.end()) {
        chains_.splice(chains_.begin(), chains_, known);
        return *known;
    }
    if (chains_.size() == mostKept) {
        chains_.pop_back();
    }
    chains_.emplace_front().key = std::move(key);
    return chains_.front();
}

void ShaderRuns::prepare(std::span<FilterPlan> plans, const FilterChain& chain, std::size_t frame,
                         bool hasPrevious) {
    Key key;
    for (const FilterStep& step : chain) {
        key.sources.push_back(step.source);
    }
    for (const FilterPlan& plan : plans) {
        if (plan.shader) {
            key.inputs.push_back(plan.inputs.front().format);
            for (const ShaderTarget& target : plan.shader->targets) {
                key.targets.push_back(target.size);
            }
        }
    }
    if (key.inputs.empty()) {
        return;
    }
    Chain& kept = find(std::move(key));
    if (std::exchange(kept.nextFrame, frame + 1) != frame) {
        kept.memory.clear();
    }
    filters::setMoment(plans, Moment::steady(frame), Moment::steady(frame - (hasPrevious ? 1 : 0)));
    kept.memory = filters::carryMemory(plans, kept.memory);
    if (notice_) {
        kept.unwritten.attach(plans, notice_);
    }
}

} // namespace txs::api
