#pragma once

#include "cuda/kernels/dialect.hpp"
#include "translated/joining.hpp"

// The ways in which the entries of the filters' files are run. Each `Entry` is a function of the
// Dialect and the entry's own arguments.

/// Makes that of a member of a file's struct.
#define TXS_ENTRY_OF(file, entry)                                                                  \
    [](const glsl::Dialect& dialect, auto... arguments) {                                          \
        return glsl::file##_glsl{{dialect}}.entry(arguments...);                                   \
    }

/// The body of that entry's kernels.
#define TXS_ENTRY_FUNCTION(file, entry, Kind)                                                      \
    inline void file##_##entry(const FilterJob& job, unsigned block, glsl::Kind##Memory& memory,   \
                               bool grey) {                                                        \
        glsl::run##Kind(job, block, memory, grey, TXS_ENTRY_OF(file, entry));                      \
    }

namespace txs::cuda::glsl {

/// A thread's first call. `each` is how many it makes across, and down.
struct Call {
    Call(const CallGrid& grid, unsigned block, unsigned thread, ivec2 each)
        : frame(grid.tiles.into(block)), rowStep(static_cast<int>(blockThreads >> grid.laneShift)) {
        const unsigned tile = block - frame * grid.tiles.value;
        const unsigned row = grid.across.into(tile);
        const unsigned column = (tile - row * grid.across.value) << grid.laneShift |
                                (thread & ((1U << grid.laneShift) - 1));
        place = {grid.calls.left + static_cast<int>(column) * each.x,
                 grid.calls.top + static_cast<int>(row) * rowStep * each.y +
                     static_cast<int>(thread >> grid.laneShift)};
        made = place.x < grid.calls.right && place.y < grid.calls.bottom;
    }

    unsigned frame;
    /// To its next call down.
    int rowStep;
    ivec2 place;
    bool made;
};

/// Calls `apply(entry)` with the Point of that number.
template <typename Apply> void withJoiningPoint(unsigned point, const Apply& apply) {
#define TXS_NUMBER(file, entry) file##_##entry,
    enum : unsigned { TXS_JOINING_POINTS(TXS_NUMBER) };
#undef TXS_NUMBER
#define TXS_CASE(file, entry)                                                                      \
    case file##_##entry:                                                                           \
        apply(TXS_ENTRY_OF(file, entry));                                                          \
        break;
    switch (point) {
        TXS_JOINING_POINTS(TXS_CASE)
    default:
        break;
    }
#undef TXS_CASE
}

/// The steps that have joined a pass, on one pixel.
inline vec4 afterJoinedSteps(const FilterJob& job, const Call& call, vec4 samples, bool grey) {
    TXS_ROLLED
    for (unsigned index = 1; index < job.stepCount; ++index) {
        const StepJob& step = job.steps[index];
        Dialect dialect(job, step, call.frame, grey);
        dialect.txsSecond = dialect.secondInput(call.place);
        dialect.txsThird = dialect.thirdInput(call.place);
        dialect.txsLoaded = true;
        vec4 value;
        withJoiningPoint(step.point,
                         [&](auto entry) { value = entry(dialect, samples, call.place); });
        value = grey ? vec4(value.x, 0, 0, 0) : withAlpha(step, value, samples);
        samples = step.white > 0 ? rounded(value, step.white) : value;
    }
    return samples;
}

/// Calls `work(call, dialect)` for each thread that has a call to make.
template <typename Work>
void eachCall(const FilterJob& job, unsigned block, bool grey, const Work& work) {
    eachThreadApart([&](unsigned thread) {
        if (const Call call(job.grid, block, thread, ivec2(1)); call.made) {
            work(call, Dialect(job, job.steps[0], call.frame, grey));
        }
    });
}

template <typename Entry>
void runPixel(const FilterJob& job, unsigned block, NoMemory&, bool grey, Entry entry) {
    eachCall(job, block, grey, [&](const Call& call, const Dialect& dialect) {
        const vec4 own = dialect.txsFinished(entry(dialect, call.place), call.place);
        storePixel(job.target, call.frame, call.place,
                   afterJoinedSteps(job, call, grey ? vec4(own.x, 0, 0, 0) : own, grey), grey);
    });
}

template <typename Entry>
void runRun(const FilterJob& job, unsigned block, NoMemory&, bool grey, Entry entry) {
    eachCall(job, block, grey, [&](const Call& call, const Dialect& dialect) {
        const ivec2 run(job.runWidth, job.runHeight);
        const ivec2 first = call.place * run;
        entry(dialect, first, min(run, dialect.resultSize() - first));
    });
}

template <typename Entry>
void runTable(const FilterJob& job, unsigned block, NoMemory&, bool grey, Entry entry) {
    eachCall(job, block, grey,
             [&](const Call& call, const Dialect& dialect) { entry(dialect, call.place.x); });
}

template <typename Entry>
void runCount(const FilterJob& job, unsigned block, CountCache& cache, bool grey, Entry entry) {
    const auto eachSlot = [](const auto& visit) {
        eachThread([&](unsigned thread) {
            TXS_ROLLED
            for (unsigned slot = thread; slot < CountCache::slots; slot += blockThreads) {
                visit(slot);
            }
        });
    };
    eachSlot([&](unsigned slot) {
        cache.owners[slot] = CountCache::unclaimed, cache.amounts[slot] = 0;
    });
    const Dialect direct(job, job.steps[0], job.grid.tiles.into(block), grey);
    eachThreadApart([&](unsigned thread) {
        const Call call(job.grid, block, thread, ivec2(1, countedRows));
        const int end = least(call.place.y + countedRows * call.rowStep, job.grid.calls.bottom);
        Dialect cached = direct;
        cached.txsCache = &cache;
        TXS_ROLLED
        for (ivec2 p = call.place; call.made && p.y < end; p.y += call.rowStep) {
            entry(cached, cached.original(p), p);
        }
    });
    eachSlot([&](unsigned slot) {
        if (cache.amounts[slot] != 0) {
            direct.tableAdd(static_cast<int>(cache.owners[slot]), cache.amounts[slot]);
        }
    });
}

using PixelMemory = NoMemory;
using RunMemory = NoMemory;
using TableMemory = NoMemory;
using CountMemory = CountCache;

} // namespace txs::cuda::glsl
