#pragma once

#include <functional>
#include <span>

#include "core/filter_plan.hpp"
#include "cuda/kernels/filter_jobs.hpp"
#include "cuda/operations.hpp"

// Filters, as operations.hpp has the rest.

namespace txs::cuda {

/// Frames in device memory, of which only `area` need exist.
struct Pixels {
    /// None if it is the caller's.
    Loan memory{};
    View view{};
    Rect area{};
    bool blueFirst = false;

    /// Rows that suit the kernels' vectors. It starts undefined.
    static Pixels scratch(Queue& queue, const ImageFormat& format, const Rect& area,
                          unsigned frames);

    [[nodiscard]] Pixels frames(std::size_t first, std::size_t count) const;
    /// Up to `channels` of them. One frame serves for any number.
    [[nodiscard]] Surface surface(int firstChannel = 0, unsigned channels = 4) const;
    /// Whether they may share a byte.
    [[nodiscard]] bool meets(const Pixels& other) const;
};

/// The further images of chains. A file's pixels cross once, and stay while a chain holds them.
using ImageOnCard = std::function<Pixels(const std::shared_ptr<const StepImage>&)>;

using Chain = std::span<const FilterPlan>;

/// Writes `to.area` of each frame's result. There is one chain, or one for each frame, and those
/// that differ only in their parameters, or in frames of one batch, share their launches. `to` may
/// be `from`. No plan needs fitting.
void filter(Queue& queue, const Pixels& from, std::span<const Chain> chains, const Pixels& to,
            const ImageOnCard& imageOnCard);

/// Takes `filtered.area` of `filtered` in the scene's regions. Grey is repeated across the colours.
void replaceInside(Queue& queue, const Pixels& frames, const ImageFormat& format,
                   const Pixels& filtered, const Scene& scene);

/// Of one frame's `area`, in the scene's regions if there is one. The bins of each channel follow
/// those of the one before.
device::Pending<std::vector<Word>> countBins(Queue& queue, const Pixels& frame, const Scene* scene,
                                             float low, float binsPerUnit, unsigned bins);

/// A tile of calls for each block. `each` is how many a thread makes. Wide tiles suit calls that
/// read only their own place, and square ones those that read around it.
CallGrid gridOver(const Rect& calls, Size each, bool wide);

} // namespace txs::cuda
