#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace txs::cpu {

/// The instruction sets that the kernels are compiled for. The baseline is the compiler's own,
/// which on Arm is NEON.
enum class SimdTarget : std::uint8_t { Baseline, Sse4, Avx2, Avx512 };

/// "baseline", "sse4", "avx2" or "avx512".
std::string_view toString(SimdTarget target);

/// Those that this processor can run, from the baseline to the best.
std::vector<SimdTarget> supportedSimdTargets();

/// The best one, unless `useSimdTarget` chose another.
SimdTarget simdTarget();

/// For the whole process, so that tests can reach every target. It is one of those supported.
/// A filter plan keeps the target that it was made under.
void useSimdTarget(SimdTarget target);

} // namespace txs::cpu
