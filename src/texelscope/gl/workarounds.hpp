#pragma once

#include "core/geometry.hpp"
#include "gl/plumbing/context.hpp"

// Everything that depends on the driver. None of it changes an integer result.
//
// These workarounds apply on every driver. Search for a name to find its code.
//
// nv-update-overtakes-read   NVIDIA (580.178.04) lets an update or a clear of a buffer overtake a
//                            queued pass that reads it, whatever the barriers. So no buffer is
//                            written while queued work may use it, nor a texture but by a pass.
// nv-lazy-allocation         It also accepts a buffer of any size. So we set a limit.
// nv-indexed-dvec            Its compiler fails on a store to a dvec4 by index. So we use arrays.
// llvmpipe-loop-limit        llvmpipe silently ends an invocation after 65,535 loop iterations.
//                            So each invocation's work is bounded.
// false-timer-queries        llvmpipe's, and some of Intel's, read near zero for any pass. So they
//                            are tested before they are trusted.
// intel-emulated-doubles     Iris Xe and Arc take many seconds to compile a division of doubles.
//                            So no shader has one, and the CPU merges the groups' results.
// hang-watchdog              i915 resets the GPU after 640 ms in one pass, and amdgpu after 10 s.
//                            So long work is cut into slices.
// silent-reset               A reset raises no error unless the context asked to be told. So it
//                            asks, and each result is checked before it is used.
// mesa-texture-target        Mesa 22 will not tell a texture's target in a compatibility context.
// mesa-scissor-index         Mesa keeps the first scissor box while any other viewport's is on.
//
// These are too slow for other drivers:
//
// zink-early-fence           Zink (Mesa 26.2.3), the default on NVIDIA's open stack, may signal a
//                            fence before the work ahead of it is done. So a glFinish follows.
// zink-stale-image           It also crashes on a store to a texture that stayed bound as an image
//                            while a view in another format was first read. Only a dispatch unbinds
//                            an image there, so an empty one follows each that stores.
// zink-read-after-store      With its own thread behind, Zink (22.3 and 25.0) may read other texels
//                            than a queued pass has stored in a new texture. So a glFinish follows.

namespace txs::gl {

/// The shapes of work that suit a card, or a software driver.
struct Tuning {
    /// A work group of the reductions and of fills. llvmpipe runs a barrier as a coroutine switch
    /// for each vector of eight invocations, so there a group is one vector.
    Size group;
    /// The pixels that one group visits. At most 65,536, so that its sums fit in 32 bits, and for
    /// llvmpipe-loop-limit. A card needs thousands of groups to hide its latency, and a CPU needs
    /// long rows.
    Size job;
    /// A work group of a filter, and the rows that each invocation takes when the filter reads
    /// only its own pixel. A card reaches its bandwidth only with several loads in flight.
    Size filterGroup;
    int pointwiseRows;
    bool subgroups;
    /// A card has memory of its own, which it fills fastest from mapped buffers, fast shared memory
    /// and a hang-watchdog. llvmpipe has none of these: there a buffer on the way is one more copy.
    bool card;

    static Tuning of(const DriverInfo& driver, bool forCard) {
        if (driver.software && !forCard) {
            return {{8, 1}, {1024, 64}, {64, 4}, 1, false, false};
        }
        return {{32, 16}, {256, 128}, {16, 8}, 4, driver.subgroups, true};
    }
};

} // namespace txs::gl
