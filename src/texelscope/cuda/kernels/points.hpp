#pragma once

#include "cuda/kernels/filters.hpp"
#include "translated/tables.hpp"

// A row of Points is one kernel. A thread holds whole quads, so each access is a vector, and the
// choice of a step or a type is made once for all its pixels.

/// As TXS_CUDA_KERNELS, but each is compiled when it is first used.
#define TXS_POINT_KERNELS(KERNEL)                                                                  \
    KERNEL(plainPointsOfGrey, FilterJob, NoMemory, 4)                                              \
    KERNEL(plainPointsOfColor, FilterJob, NoMemory, 5)                                             \
    KERNEL(pointsOfGrey, FilterJob, NoMemory, 3)                                                   \
    KERNEL(pointsOfColor, FilterJob, NoMemory, 3)                                                  \
    KERNEL(replaceUnderMask, FilterJob, NoMemory, 4)                                               \
    KERNEL(countInBins, FilterJob, glsl::CountCache, 2)

namespace txs::cuda {
namespace glsl {

template <bool Plain, typename Apply> void withPoint(unsigned point, const Apply& apply) {
#define TXS_NUMBER(file, entry) file##_##entry,
    enum : unsigned { TXS_JOINING_POINTS(TXS_NUMBER) TXS_TABLE_POINTS(TXS_NUMBER) };
#undef TXS_NUMBER
#define TXS_CASE(file, entry)                                                                      \
    case file##_##entry:                                                                           \
        apply(TXS_ENTRY_OF(file, entry));                                                          \
        break;
    if constexpr (Plain) {
        withJoiningPoint(point, apply);
    } else {
        switch (point) {
            TXS_TABLE_POINTS(TXS_CASE)
        default:
            withJoiningPoint(point, apply);
        }
    }
#undef TXS_CASE
}

/// `Plain` steps have no further input and no table, and so need half the registers.
template <bool Grey, bool Plain> class PointRow {
public:
    static constexpr int Count = Grey ? greyQuads : 1;
    using Array = typename Quads<Count, Grey>::Array;

    PointRow(const FilterJob& job, const Call& call)
        : job_(job), quads_(call.frame, call.place, call.rowStep, job.target) {}

    void run() {
        quads_.load(job_.reads[1], samples_);
        TXS_ROLLED
        for (unsigned index = 0; index < job_.stepCount; ++index) {
            runStep(job_.steps[index]);
        }
        quads_.store(job_.target, samples_);
    }

private:
    template <typename Visit> static void eachQuad(const Visit& visit) {
        TXS_UNROLLED
        for (int quad = 0; quad < Count; ++quad) {
            visit(quad);
        }
    }

    void loadFurther(const StepJob& step, Array& second, Array& third) const {
        // The last first, so that one copy of the loads serves both.
        TXS_ROLLED
        for (unsigned left = step.furtherInputs; left > 0; --left) {
            const Surface& surface = job_.further[step.firstFurther + left - 1];
            eachQuad([&](int quad) { third[quad] = second[quad]; });
            quads_.load(surface, second);
            eachQuad([&](int quad) {
                second[quad] = second[quad].map(
                    [&](vec4 pixel) { return Grey ? pixel : spreadOut(surface, pixel); });
            });
        }
    }

    void runStep(const StepJob& step) {
        Array second;
        Array third;
        if constexpr (!Plain) {
            loadFurther(step, second, third);
        }
        Array values;
        withPoint<Plain>(step.point, [&](auto entry) {
            eachQuad([&](int quad) {
                const auto pixel = [&](vec4 Quad::*which, int index) {
                    Dialect dialect(job_, step, quads_.frame, Grey);
                    dialect.txsLoaded = true;
                    dialect.txsSecond = second[quad].*which;
                    dialect.txsThird = third[quad].*which;
                    const ivec2 p = quads_.place(quad, index);
                    const vec4 value = entry(dialect, samples_[quad].*which, p);
                    return Grey ? vec4(value.x, 0, 0, 0) : value;
                };
                values[quad] = {pixel(&Quad::a, 0), pixel(&Quad::b, 1), pixel(&Quad::c, 2),
                                pixel(&Quad::d, 3)};
            });
        });
        if (!Grey && step.alphaTo != 0) {
            eachQuad([&](int quad) {
                const Quad& from = samples_[quad];
                Quad& to = values[quad];
                to = {withAlpha(step, to.a, from.a), withAlpha(step, to.b, from.b),
                      withAlpha(step, to.c, from.c), withAlpha(step, to.d, from.d)};
            });
        }
        eachQuad([&](int quad) { samples_[quad] = values[quad]; });
        if (step.white > 0) {
            eachQuad([&](int quad) {
                samples_[quad] = values[quad].map([&](vec4 value) {
                    const vec4 whole = rounded(value, step.white);
                    return Grey ? vec4(whole.x, 0, 0, 0) : whole;
                });
            });
        }
    }

    const FilterJob& job_;
    Quads<Count, Grey> quads_;
    Array samples_;
};

template <bool Grey, bool Plain> void runPoints(const FilterJob& job, unsigned block) {
    using Row = PointRow<Grey, Plain>;
    eachThreadApart([&](unsigned thread) {
        if (const Call call(job.grid, block, thread, ivec2(4, Row::Count)); call.made) {
            Row(job, call).run();
        }
    });
}

} // namespace glsl

inline void plainPointsOfGrey(const FilterJob& job, unsigned block, NoMemory&) {
    glsl::runPoints<true, true>(job, block);
}

inline void plainPointsOfColor(const FilterJob& job, unsigned block, NoMemory&) {
    glsl::runPoints<false, true>(job, block);
}

inline void pointsOfGrey(const FilterJob& job, unsigned block, NoMemory&) {
    glsl::runPoints<true, false>(job, block);
}

inline void pointsOfColor(const FilterJob& job, unsigned block, NoMemory&) {
    glsl::runPoints<false, false>(job, block);
}

/// Takes the pass before where the first further input is not zero. Grey is repeated across the
/// colours, and the step says where its alpha goes.
inline void replaceUnderMask(const FilterJob& job, unsigned block, NoMemory&) {
    glsl::eachCall(job, block, false, [&](const glsl::Call& call, const glsl::Dialect& dialect) {
        if (glsl::loadPixel(job.further[0], call.frame, call.place, true).x != 0) {
            const glsl::vec4 pixel = dialect.sourceInside(call.place);
            glsl::storePixel(
                job.target, call.frame, call.place,
                glsl::withAlpha(job.steps[0], glsl::spreadOut(job.reads[1], pixel), pixel), false);
        }
    });
}

/// A histogram, where any first further input is not zero. The constants are the number of bins,
/// and the bits of the first one's start and of the bins to a unit.
inline void countInBins(const FilterJob& job, unsigned block, glsl::CountCache& cache) {
    using namespace glsl;
    runCount(job, block, cache, false, [&](const Dialect& dialect, vec4 samples, ivec2 p) {
        if (job.steps[0].furtherInputs > 0 && dialect.secondInput(p).x == 0) {
            return;
        }
        const int bins = dialect.constant(0);
        const vec4 places =
            (samples - intBitsToFloat(dialect.constant(1))) * intBitsToFloat(dialect.constant(2));
        const ivec4 found(clamp(places, 0.0F, static_cast<float>(bins - 1)));
        TXS_UNROLLED
        for (int channel = 0; channel < 4; ++channel) {
            if (channel < dialect.CHANNELS && !glsl::isnan(samples[channel])) {
                dialect.tableAdd((dialect.FIRST_CHANNEL + channel) * bins + found[channel], 1);
            }
        }
    });
}

} // namespace txs::cuda
