#pragma once

#include "core/geometry.hpp"
#include "gl/plumbing/context.hpp"

namespace txs::gl {

/// Everything that depends on the driver, with the reason. None of it changes an integer result.
///
/// More traps shape the shaders on every driver. llvmpipe ends an invocation silently after
/// 65,535 loop iterations, so each invocation's work is bounded. Its timer queries read near zero,
/// so PassTimer tests them before it trusts them. NVIDIA's driver does not hold back
/// an update of a storage buffer that a draw still reads, so such draws end with a barrier.
struct Tuning {
    /// A work group of the reductions and of fills. llvmpipe runs a barrier as a coroutine switch
    /// for each vector of eight invocations, so there a group is one vector.
    Size group;
    /// The pixels that one group visits. At most 65,536, so that its sums fit in 32 bits. A card
    /// needs thousands of groups to hide its latency, and a CPU needs long rows.
    Size job;
    /// A work group of a filter, and the rows that each invocation takes when the filter reads
    /// only its own pixel. A card reaches its bandwidth only with several loads in flight.
    Size filterGroup;
    int pointwiseRows;
    bool subgroups;
    /// A card has memory of its own, which it fills fastest from mapped buffers. llvmpipe has
    /// only one kind, so there a buffer on the way is one more copy.
    bool separateMemory;

    static Tuning of(const DriverInfo& driver, bool forCard) {
        if (driver.software && !forCard) {
            return {{8, 1}, {1024, 64}, {64, 4}, 1, false, false};
        }
        return {{32, 16}, {256, 128}, {16, 8}, 4, driver.subgroups, true};
    }
};

} // namespace txs::gl
