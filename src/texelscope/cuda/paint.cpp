#include <algorithm>
#include <bit>

#include "cuda/operations.hpp"

namespace txs::cuda {
namespace {

/// For each of up to four channels.
using FillSamples = std::span<const Number>;

void mixInks(PaintJob& job, FillSamples samples) {
    const unsigned sampleBytes = 1U << job.view.sampleShift;
    for (unsigned first = 0; first < samples.size(); ++first) {
        for (unsigned at = 0; at < sizeof(Ink); at += sampleBytes) {
            const auto sample = static_cast<float>(
                samples[job.view.interleaved > 1 ? (first + at / sampleBytes) % samples.size()
                                                 : first]);
            const Word bits =
                sampleBytes == 4 ? std::bit_cast<Word>(sample) : static_cast<Word>(sample);
            job.inks[first].value[at / 4] |= bits << at % 4 * 8;
        }
    }
}

void launchPainting(Queue::Turn& turn, Kernel kernel, const View& view, const Scene& scene,
                    Painting painting, FillSamples samples) {
    PaintJob job{scene.job,
                 view,
                 Tiling::of(painting == Painting::Inside ? scene.bounds : view.box()),
                 painting,
                 {}};
    mixInks(job, samples);
    turn.launch(kernel, std::uint64_t{job.tiling.count} * view.frames, job);
}

void drawMask(Queue& queue, std::string_view detail, Kernel kernel, const View& view,
              const Scene& scene, Painting painting, Number value) {
    const auto bytes = static_cast<std::uint64_t>(scene.frame.area() * view.pixelBytes());
    queue.run({StageKind::Mask, detail, bytes * view.frames}, [&](Queue::Turn& turn) {
        launchPainting(turn, kernel, view, scene, painting, {&value, 1});
    });
}

} // namespace

void fill(Queue& queue, const View& view, const ImageFormat& format, const Scene& scene,
          const Fill& fill) {
    const std::vector<Number> samples = fillValues(fill, format);
    queue.run({StageKind::Fill}, [&](Queue::Turn& turn) {
        for (unsigned first = 0; first < view.planes; first += 4) {
            View some = view;
            some.data = view.at(0, first, 0, 0);
            some.planes = std::min(view.planes - first, 4U);
            launchPainting(turn, Kernel::paintTiles, some, scene,
                           fill.outside ? Painting::Outside : Painting::Inside,
                           FillSamples(samples).subspan(first, some.planes * some.interleaved));
        }
    });
}

void drawUnion(Queue& queue, const View& view, const Scene& scene, float value) {
    drawMask(queue, "union", Kernel::paintTiles, view, scene, Painting::Union, value);
}

void drawEachRegion(Queue& queue, const View& view, const Scene& scene, float value) {
    drawMask(queue, "planes", Kernel::paintTiles, view, scene, Painting::RegionInEachFrame, value);
}

void drawLabels(Queue& queue, const View& view, const Scene& scene) {
    drawMask(queue, "labels", Kernel::labelTiles, view, scene, Painting::Union, 0.0F);
}

} // namespace txs::cuda
