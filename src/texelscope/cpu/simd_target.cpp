#include "cpu/simd_target.hpp"

#include <array>
#include <atomic>

namespace txs::cpu {
namespace {

SimdTarget bestTarget() {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("sse4.2")) {
        return SimdTarget::Baseline;
    }
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("fma")) {
        return SimdTarget::Sse4;
    }
    const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
    return avx512 ? SimdTarget::Avx512 : SimdTarget::Avx2;
#else
    return SimdTarget::Baseline;
#endif
}

std::atomic<SimdTarget>& chosenTarget() {
    static std::atomic<SimdTarget> chosen{bestTarget()};
    return chosen;
}

} // namespace

std::string_view toString(SimdTarget target) {
    constexpr std::array<std::string_view, 4> names{"baseline", "sse4", "avx2", "avx512"};
    return names.at(static_cast<std::size_t>(target));
}

std::vector<SimdTarget> supportedSimdTargets() {
    std::vector<SimdTarget> targets;
    for (int target = 0; target <= static_cast<int>(bestTarget()); ++target) {
        targets.push_back(static_cast<SimdTarget>(target));
    }
    return targets;
}

SimdTarget simdTarget() {
    return chosenTarget().load(std::memory_order_relaxed);
}

void useSimdTarget(SimdTarget target) {
    chosenTarget() = target;
}

} // namespace txs::cpu
