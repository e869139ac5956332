#include "cpu_filterer.hpp"

#include <algorithm>
#include <functional>

#include "cpu/paint.hpp"
#include "filters/catalogue.hpp"

namespace txs::api {
namespace {

bool mayOverlap(ImageView a, ImageView b) {
    const auto startsBeforeEnd = [](ImageView first, ImageView second) {
        return std::less()(first.data,
                           second.row(second.format.height - 1) + second.format.rowBytes());
    };
    return startsBeforeEnd(a, b) && startsBeforeEnd(b, a);
}

} // namespace

FilterJob::FilterJob(ImageView pixels, Reorder stored, const FilterChain& chain)
    : source(pixels), order(stored), plans(filters::plan(chain, pixels.format)) {}

/// A job on its way through the scratch images. A run that finds them taken makes its own.
class CpuFilterer::Run {
public:
    Run(CpuFilterer& owner, const FilterJob& job)
        : pixels(job.source), order(job.order), owner_(owner) {
        exchangeScratch();
        const bool symmetric = std::all_of(job.plans.begin(), job.plans.end(), [](auto& plan) {
            return filters::find(plan.name).symmetric;
        });
        if (!symmetric) {
            reorder({});
        }
    }
    ~Run() { exchangeScratch(); }
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    void filter(const FilterPlan& plan) { filter(plan, nextScratch(plan.output)); }
    void filter(const FilterPlan& plan, MutableImageView into) {
        filters::runOnCpu(plan, pixels, into, owner_.pool_, owner_.timeline_);
        pixels = into;
    }

    void reorder(Reorder to) {
        if (order.then(to).any()) {
            copy(to);
        }
    }
    void copy(Reorder to) {
        const MutableImageView into = nextScratch(pixels.format);
        copyReordered(pixels, into, order.then(to));
        pixels = into;
        order = to;
    }

    ImageView pixels;
    Reorder order;

private:
    void exchangeScratch() {
        const std::lock_guard lock(owner_.scratchMutex_);
        scratch_.swap(owner_.scratch_);
    }

    MutableImageView nextScratch(const ImageFormat& format) {
        std::swap(scratch_[0], scratch_[1]);
        scratch_[0].reset(format);
        return scratch_[0].view();
    }

    CpuFilterer& owner_;
    std::array<Image, 2> scratch_;
};

void CpuFilterer::write(const FilterJob& job, MutableImageView target, Reorder order) {
    Run run(*this, job);
    for (const FilterPlan& plan : job.plans) {
        if (&plan == &job.plans.back() && !run.order.then(order).any() &&
            !mayOverlap(run.pixels, target)) {
            run.filter(plan, target);
            return;
        }
        run.filter(plan);
    }
    if (mayOverlap(run.pixels, target)) {
        run.copy(order);
    }
    copyReordered(run.pixels, target, run.order.then(order));
}

void CpuFilterer::writeInside(const FilterJob& job, MutableImageView target, const SpanMask& mask) {
    if (job.plans.empty()) {
        return;
    }
    Run run(*this, job);
    for (const FilterPlan& plan : job.plans) {
        run.filter(plan);
    }
    run.reorder(job.order);
    const CpuStage stage(timeline_, "fill with the filtered image");
    cpu::replaceInside(target, run.pixels, mask, pool_);
}

} // namespace txs::api
