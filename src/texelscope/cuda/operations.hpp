#pragma once

#include <span>

#include "core/recipe.hpp"
#include "core/reorder.hpp"
#include "core/statistics.hpp"
#include "core/thread_pool.hpp"
#include "cuda/outlines.hpp"
#include "cuda/queue.hpp"
#include "device/values.hpp"

// The work, for the Device and for the installed library. Unless it says otherwise, each call
// queues a turn and returns. A scene has the size of the views that it is used with.

namespace txs::cuda {

/// Frames with nothing between their rows. More than four channels go in planes. Throws Error for
/// a frame past the kernels' limit.
View packedView(Byte* data, const ImageFormat& format, std::size_t frames = 1);

/// Whether the card has found a vertex in its memory to be past the limit.
struct VertexCheck {
    Loan fault{};
    Fence snapped{};

    /// Waits until that is known, and throws Error if so.
    void require() const;
};

/// Regions, ready for the kernels.
struct Scene {
    Size frame{};
    SceneJob job{};
    /// Within the frame, and the whole of it if the host has not seen the vertices.
    Box bounds{};
    /// Of any one region.
    unsigned mostTiles = 0;
    std::vector<Loan> memory{};
    VertexCheck vertices{};
};

Scene makeScene(Queue& queue, const Outlines& outlines, Size frame);
/// One region of outlines that the scene was made from. It reads none of the caller's memory again.
void addRegionOf(Outlines& into, const Outlines& from, const Scene& scene, std::size_t region);
/// A region for each frame: the pixels of which any of the first `colors` channels is not zero.
Outlines outlinesFromImage(Queue& queue, const View& view, int colors);

/// `format` is that of one of the view's frames.
void fill(Queue& queue, const View& view, const ImageFormat& format, const Scene& scene,
          const Fill& fill);
// These write every pixel of a view of one channel, with zeros outside. The value fits its samples.
void drawUnion(Queue& queue, const View& view, const Scene& scene, float value);
/// The view has a frame for each region.
void drawEachRegion(Queue& queue, const View& view, const Scene& scene, float value);
void drawLabels(Queue& queue, const View& view, const Scene& scene);

/// What is measured: the regions of a scene in each frame or, with none, whole frames.
struct Subject {
    View view{};
    const Scene* scene = nullptr;
    Detail detail = Detail::Full;

    /// One for each channel, of each region, of each frame.
    [[nodiscard]] std::size_t records() const;
};

device::Pending<std::vector<ChannelStatistics>> measure(Queue& queue, const Subject& subject);
std::vector<Statistics> byRegion(const std::vector<ChannelStatistics>& records, int channels);
/// Leaves a SumRecord or a StatisticsRecord for each, by the detail, in device memory.
void measureInto(Queue& queue, const Subject& subject, void* records);

// Of one frame, whose stored rows go from the top. The host's pixels may be changed once they
// return, so `download` waits.
void upload(Queue& queue, ImageView from, const View& to, Reorder order, ThreadPool& pool);
void download(Queue& queue, const View& from, MutableImageView to, Reorder order, ThreadPool& pool);

} // namespace txs::cuda
