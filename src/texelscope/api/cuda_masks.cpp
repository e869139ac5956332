// Figures of a model's masks that stay in device memory.

#include <fmt/core.h>

#include "cuda/kernels/mask_jobs.hpp"
#include "cuda_backend.hpp"
#include "mask_runs.hpp"

namespace texelscope {

using namespace txs::api;

static_assert(sizeof(Extent) == sizeof(txs::cuda::ExtentRecord));

namespace {

Backend::Frame masksOnCard(CudaBackend& backend, const Strided& view) {
    if (view.onHost() || !backend.takes(view, false)) {
        throw txs::Error("the masks must be on the card, with each row's samples side by side; "
                         "copy them so, or use regionsFromMasks");
    }
    return backend.lend(view, {0, view.count()});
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
        const Strided view = backend.check(masks);
        const txs::device::RunQuery query = queryForMasks(view, level, width, height);
        const Backend::Frame frames = masksOnCard(backend, view);
        if (checkRoom(backend, results, view.count(), count, sizeof(Extent))) {
            backend.device().extentsInto(frames, query, results);
        }
    });
}

void Cuda::iou(const View& found, const View& truth, double* results, std::size_t count,
               double foundLevel, double truthLevel) {
    translatingErrors([&] {
        CudaBackend& backend = CudaBackend::of(*this);
        const Strided ours = backend.check(found);
        const Strided theirs = backend.check(truth);
        const txs::device::RunQuery ofTruth = queryForMasks(theirs, truthLevel, 0, 0);
        const txs::device::RunQuery ofFound =
            queryForMasks(ours, foundLevel, ofTruth.size.width, ofTruth.size.height);
        const Backend::Frame first = masksOnCard(backend, ours);
        const Backend::Frame second = masksOnCard(backend, theirs);
        if (checkRoom(backend, results, ours.count() * theirs.count(), count, sizeof(double))) {
            backend.device().iouInto(first, ofFound, second, ofTruth, results);
        }
    });
}

} // namespace texelscope
