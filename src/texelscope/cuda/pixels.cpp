// The surfaces of filters, and the two small jobs that use them alone.

#include <algorithm>
#include <bit>
#include <cstring>

#include "cuda/filter.hpp"

namespace txs::cuda {
namespace {

/// Its first byte, and one past its last.
std::pair<CUdeviceptr, CUdeviceptr> extentOf(const Pixels& pixels) {
    const View& view = pixels.view;
    CUdeviceptr first = addressOf(view.at(0, 0, pixels.area.x, pixels.area.y));
    CUdeviceptr end = first + static_cast<CUdeviceptr>(pixels.area.width * view.pixelBytes());
    for (const std::int64_t reach :
         {(pixels.area.height - 1) * view.rowStride, (view.planes - 1) * view.planeStride,
          (view.frames - 1) * view.frameStride}) {
        (reach < 0 ? first : end) += static_cast<CUdeviceptr>(reach);
    }
    return {first, end};
}

Pixels unionOf(Queue& queue, const Scene& scene) {
    Pixels mask =
        Pixels::scratch(queue, {scene.frame.width, scene.frame.height}, Rect::of(scene.frame), 1);
    drawUnion(queue, mask.view, scene, 255);
    return mask;
}

} // namespace

Pixels Pixels::scratch(Queue& queue, const ImageFormat& format, const Rect& area, unsigned frames) {
    const Rect part = area.empty() ? Rect{0, 0, 1, 1} : area;
    const int left = part.x / 4 * 4;
    const int width = divideRoundingUp(part.right() - left, 4) * 4;
    View view = packedView(nullptr, format.resized(part.size()), frames);
    view.rowStride = width * view.pixelBytes();
    view.planeStride = view.rowStride * part.height;
    view.frameStride = view.planeStride * view.planes;
    view.width = format.width;
    view.height = format.height;
    Loan memory = queue.borrow(static_cast<std::size_t>(view.frameStride) * frames);
    view.data = memory.get() - (part.y * view.rowStride + left * view.pixelBytes());
    return {std::move(memory), view, part};
}

Pixels Pixels::frames(std::size_t first, std::size_t count) const {
    Pixels some = *this;
    if (view.frames > 1) {
        some.view.data = view.at(static_cast<unsigned>(first), 0, 0, 0);
        some.view.frames = static_cast<unsigned>(count);
    }
    return some;
}

Surface Pixels::surface(int firstChannel, unsigned channels) const {
    const unsigned all = view.planes * view.interleaved;
    auto first = static_cast<unsigned>(firstChannel);
    first = first < all ? first : 0;
    const bool swapped = blueFirst && all >= 3;
    if (swapped && channels == 1 && first < 3) {
        first = 2 - first;
    }
    channels = std::min(channels, all - first);
    const std::int64_t channelStride = view.planes > 1 ? view.planeStride : 1 << view.sampleShift;
    Surface made{.origin = view.data + first * channelStride,
                 .rowStride = view.rowStride,
                 .frameStride = view.frames > 1 ? view.frameStride : 0,
                 .channelStride = channelStride,
                 .pixelBytes = static_cast<int>(view.pixelBytes()),
                 .left = area.x,
                 .top = area.y,
                 .lastX = area.right() - 1,
                 .lastY = area.bottom() - 1,
                 .channels = channels,
                 .sampleShift = view.sampleShift,
                 .blueFirst = swapped && first == 0 && channels >= 3,
                 .spread = 0,
                 .wide = 0,
                 .quads = 0};
    const auto strides = made.rowStride | made.frameStride | (view.planes > 1 ? channelStride : 0);
    const bool aligned =
        (addressOf(made.origin) | static_cast<CUdeviceptr>(strides)) % (4U << view.sampleShift) ==
        0;
    made.quads = aligned && (view.interleaved == 1 || channels == view.interleaved);
    made.wide = made.quads != 0 && view.pixelBytes() == sizeof(Ink) && !swapped;
    return made;
}

bool Pixels::meets(const Pixels& other) const {
    const auto [first, end] = extentOf(*this);
    const auto [otherFirst, otherEnd] = extentOf(other);
    return first < otherEnd && otherFirst < end;
}

CallGrid gridOver(const Rect& calls, Size each, bool wide) {
    const auto columns = static_cast<unsigned>(divideRoundingUp(calls.width, each.width));
    const auto rows = static_cast<unsigned>(divideRoundingUp(calls.height, each.height));
    unsigned lanes = std::min(std::bit_ceil(columns), warpThreads);
    const auto blocksWith = [&](unsigned across) {
        return std::uint64_t{divideRoundingUp(columns, across)} *
               divideRoundingUp(rows, blockThreads / across);
    };
    // Wider, for as long as that leaves fewer threads idle, or hardly more.
    while (lanes < blockThreads && (wide ? blocksWith(2 * lanes) * 15 <= blocksWith(lanes) * 16
                                         : rows <= blockThreads / lanes / 2)) {
        lanes *= 2;
    }
    return {{calls.x, calls.y, calls.right(), calls.bottom()},
            static_cast<unsigned>(std::countr_zero(lanes)),
            Divisor::of(divideRoundingUp(columns, lanes)),
            Divisor::of(static_cast<unsigned>(blocksWith(lanes)))};
}

void replaceInside(Queue& queue, const Pixels& frames, const ImageFormat& format,
                   const Pixels& filtered, const Scene& scene) {
    const Pixels mask = unionOf(queue, scene);
    const CUfunction kernel = queue.load("points", "replaceUnderMask");
    const bool grey =
        static_cast<int>(filtered.view.planes * filtered.view.interleaved) != format.channels;
    FilterJob job{};
    job.grid = gridOver(filtered.area, {1, 1}, true);
    job.further[0] = mask.surface();
    if (grey && format.hasAlpha()) {
        job.steps[0].alphaFrom = 1;
        job.steps[0].alphaTo = format.channels - 1;
        job.steps[0].alphaGain = 1;
    }
    queue.run({StageKind::Fill, "with the filtered image"}, [&](Queue::Turn& turn) {
        for (int first = 0; first < format.channels; first += 4) {
            job.reads[1] = filtered.surface(first);
            job.reads[1].spread = grey;
            job.target = frames.surface(first);
            turn.launch(kernel, std::uint64_t{job.grid.tiles.value} * frames.view.frames, job);
        }
    });
}

device::Pending<std::vector<Word>> countBins(Queue& queue, const Pixels& frame, const Scene* scene,
                                             float low, float binsPerUnit, unsigned bins) {
    const auto channels = static_cast<int>(frame.view.planes * frame.view.interleaved);
    const std::size_t words = std::size_t{bins} * static_cast<unsigned>(channels);
    if (frame.area.empty()) {
        return std::vector<Word>(words);
    }
    const Pixels mask = scene != nullptr ? unionOf(queue, *scene) : Pixels();
    const CUfunction kernel = queue.load("points", "countInBins");
    const Loan counts = queue.borrow(words * sizeof(Word));
    const Loan readback = queue.borrowPinned(words * sizeof(Word));
    FilterJob job{};
    job.grid = gridOver(frame.area, {1, countedRows}, true);
    job.table = reinterpret_cast<Word*>(counts.get());
    job.tableWords = static_cast<unsigned>(words);
    job.further[0] = scene != nullptr ? mask.surface() : Surface{};
    StepJob& step = job.steps[0];
    step.furtherInputs = scene != nullptr ? 1 : 0;
    step.constants[0] = static_cast<int>(bins);
    step.constants[1] = std::bit_cast<int>(low);
    step.constants[2] = std::bit_cast<int>(binsPerUnit);
    const Fence done = queue.run({StageKind::Reduce, "histogram"}, [&](Queue::Turn& turn) {
        turn.hold(readback, words * sizeof(Word));
        turn.set(counts.get(), 0, words * sizeof(Word));
        for (job.firstChannel = 0; job.firstChannel < channels; job.firstChannel += 4) {
            job.reads[0] = frame.surface(job.firstChannel);
            step.channels = static_cast<int>(job.reads[0].channels);
            turn.launch(kernel, job.grid.tiles.value, job);
        }
        turn.copy(readback.get(), counts.get(), words * sizeof(Word));
    });
    return {[done] { return done.passed(); },
            [done, readback, words] {
                done.wait();
                std::vector<Word> all(words);
                std::memcpy(all.data(), readback.get(), words * sizeof(Word));
                return all;
            }};
}

} // namespace txs::cuda
