#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "core/filter_plan.hpp"
#include "core/recipe.hpp"
#include "core/reorder.hpp"
#include "core/span_mask.hpp"
#include "core/timeline.hpp"

namespace txs::api {

/// A chain, planned for pixels in the caller's channel and row order.
struct FilterJob {
    FilterJob(ImageView pixels, Reorder stored, const FilterChain& chain);

    [[nodiscard]] const ImageFormat& output() const {
        return plans.empty() ? source.format : plans.back().output;
    }

    ImageView source;
    Reorder order;
    std::vector<FilterPlan> plans;
};

/// Runs such jobs with as few copies as their orders allow. Threads may share it.
class CpuFilterer {
public:
    CpuFilterer(ThreadPool& pool, Timeline* timeline) : pool_(pool), timeline_(timeline) {}

    /// `target` has the job's output format, and may overlap its source.
    void write(const FilterJob& job, MutableImageView target, Reorder order);
    /// `target` is the job's source.
    void writeInside(const FilterJob& job, MutableImageView target, const SpanMask& mask);

private:
    class Run;

    ThreadPool& pool_;
    Timeline* timeline_;
    /// Kept between calls, since the first touch of new memory costs more than most filters.
    std::array<Image, 2> scratch_;
    std::mutex scratchMutex_;
};

} // namespace txs::api
