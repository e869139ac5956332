// Figures of a model's masks that stay in device memory.

#include <cmath>

#include <fmt/core.h>

#include "cuda/kernels/mask_jobs.hpp"
#include "cuda_backend.hpp"
#include "device/runs.hpp"

namespace texelscope {

using namespace txs::api;

static_assert(sizeof(Extent) == sizeof(txs::cuda::ExtentRecord));

namespace {

Strided masksOnCard(CudaBackend& backend, const View& masks, double level) {
    const Strided view = backend.check(masks);
    if (view.format().channels != 1) {
        throw txs::Error(
            fmt::format("a mask has one channel, and this is {}; give each instance a frame",
                        describe(view.format())));
    }
    if (view.onHost() || !backend.takes(view, false)) {
        throw txs::Error("the masks must be on the card, with each row's samples side by side; "
                         "copy them so, or use regionsFromMasks");
    }
    if (std::isnan(level)) {
        throw txs::Error("the level is NaN; give a number");
    }
    return view;
}

/// Whether there is any result.
bool checkRoom(CudaBackend& backend, const void* results, std::size_t wanted, std::size_t room,
               std::size_t bytesEach) {
    if (room < wanted) {
        throw txs::Error(fmt::format("there are {} results, and room for {}", wanted, room));
    }
    backend.checkMemory(results, wanted * bytesEach, 8, "the array of results");
    return wanted > 0;
}

} // namespace

void Cuda::extents(const View& masks, Extent* results, std::size_t count, double level, int width,
                   int height) {
    translatingErrors([&] {
        CudaBackend& backend = CudaBackend::of(*this);
        const Strided view = masksOnCard(backend, masks, level);
        const txs::Size size = statedSize(width, height).value_or(view.format().size());
        if (checkRoom(backend, results, view.count(), count, sizeof(Extent))) {
            backend.device().extentsInto(backend.lend(view, {0, view.count()}), {level, size},
                                         results);
        }
    });
}

void Cuda::iou(const View& found, const View& truth, double* results, std::size_t count,
               double foundLevel, double truthLevel) {
    translatingErrors([&] {
        CudaBackend& backend = CudaBackend::of(*this);
        const Strided ours = masksOnCard(backend, found, foundLevel);
        const Strided theirs = masksOnCard(backend, truth, truthLevel);
        const Backend::Frame first = backend.lend(ours, {0, ours.count()});
        const Backend::Frame second = backend.lend(theirs, {0, theirs.count()});
        const txs::Size size = theirs.format().size();
        if (checkRoom(backend, results, ours.count() * theirs.count(), count, sizeof(double))) {
            backend.device().iouInto(first, {foundLevel, size}, second, {truthLevel, size},
                                     results);
        }
    });
}

} // namespace texelscope
