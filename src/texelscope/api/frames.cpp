#include "frames.hpp"

#include <algorithm>

#include "cpu/device.hpp"

namespace txs::api {

using Layout = Strided::Layout;

Frames::Frames(Backend& backend, device::Device& worker, const Strided& view, Use use)
    : backend_(backend), worker_(worker), given_(view), use_(use),
      workerIsHost_(backend.memory() == texelscope::Memory::Host || &worker != &backend.device()),
      view_(view) {
    if (workerIsHost_ && !view.onHost()) {
        std::size_t bytes = 0;
        if (__builtin_mul_overflow(view.count(), view.format().bytes(), &bytes)) {
            throw std::bad_alloc();
        }
        onHost_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
        texelscope::View copy{view.view().shape, onHost_.get(), packedStrides(view.view().shape)};
        copy.blueFirst = view.view().blueFirst;
        copy.firstFrame = view.view().firstFrame;
        view_ = Strided(copy);
        if (use != Use::Overwrite) {
            download(backend, view, view_);
        }
    }
}

void Frames::finish() const {
    if (onHost_) {
        upload(backend_, view_, given_);
    }
}

std::size_t Frames::countShares() const {
    constexpr std::size_t bytesWorthSharing = std::size_t{1} << 20;
    const std::size_t count = view_.count();
    if (!workerIsHost_ || count < 2 || count * view_.format().bytes() < bytesWorthSharing) {
        return 1;
    }
    const auto threads = static_cast<std::size_t>(worker_.pool().threads());
    // A few large frames are better shared out within each.
    const bool few = count < 4 * threads && view_.format().bytes() >= bytesWorthSharing;
    return few ? 1 : std::min(count, 16 * threads);
}

int Frames::countPlanes() const {
    return workerIsHost_ && view_.layout() == Layout::Planar ? view_.format().channels : 1;
}

Frames::Piece Frames::lend(Run run, int plane, bool trueColors, Image& scratch) const {
    const ChannelMap channels =
        view_.layout() == Layout::Reversed
            ? ChannelMap{static_cast<std::size_t>(view_.format().channels - 1), true}
            : ChannelMap{static_cast<std::size_t>(plane)};
    if (!view_.onHost()) {
        return {backend_.lend(view_, run), channels};
    }
    const bool reachable = trueColors ? view_.hasTrueColors() && view_.layout() != Layout::Planar
                                      : view_.layout() != Layout::Scattered;
    if (workerIsHost_ && reachable) {
        const MutableImageView pixels = view_.stored(run.first, plane);
        const Reorder order{trueColors && view_.order().swapRedAndBlue, view_.order().flipRows};
        return {use_ == Use::Read ? cpu::Device::wrap(ImageView(pixels), order)
                                  : cpu::Device::wrap(pixels, order),
                channels};
    }
    Piece copy{.copied = true, .swapped = trueColors && view_.view().blueFirst};
    if (workerIsHost_) {
        scratch.reset(view_.format());
        copy.frame = cpu::Device::wrap(use_ == Use::Overwrite
                                           ? scratch.view()
                                           : view_.gather(run.first, scratch, copy.swapped),
                                       {});
    } else if (use_ != Use::Overwrite) {
        const bool upright =
            view_.layout() == Layout::Interleaved && !view_.order().flipRows && !copy.swapped;
        copy.frame = worker_.import(upright ? view_.stored(run.first)
                                            : view_.gather(run.first, scratch, copy.swapped));
    }
    return copy;
}

void Frames::putBack(std::size_t frame, const device::Frame& result, bool swap,
                     Image& scratch) const {
    // GL changes the order only as it reads a caller's texture, and only those have an order.
    if (const Reorder order{swap, view_.order().flipRows};
        view_.layout() == Layout::Interleaved && (!order.any() || result.order().any())) {
        worker_.download(result, view_.stored(frame), order);
    } else {
        view_.scatter(frame, worker_.pixels(result, scratch), swap);
    }
}

} // namespace txs::api
