#include <algorithm>
#include <cstdlib>

#include "frames.hpp"

namespace txs::api {
namespace {

void copyOnHost(const Strided& from, const Strided& to) {
    Image scratch;
    for (std::size_t frame = 0; frame < from.count(); ++frame) {
        to.scatter(frame, from.gather(frame, scratch, from.view().blueFirst), to.view().blueFirst);
    }
}

/// The bytes of a view whose layout its device cannot take, at the same offsets in ordinary memory.
class Mirror {
public:
    explicit Mirror(const Strided& own)
        : own_(own), extent_(own.extent()),
          bytes_(std::make_unique_for_overwrite<std::byte[]>(extent_.size())) {}

    [[nodiscard]] Strided view() const {
        texelscope::View view = own_.view();
        view.memory = texelscope::Memory::Host;
        view.data = bytes_.get() + (own_.at(0, 0, 0) - extent_.data());
        return Strided(view);
    }

    /// Calls `move(own, host)` for grey frames of bytes that cover the samples. If `exact`, they
    /// cover nothing else, as another stream may be writing what lies between.
    template <typename Move> void inBlocks(bool exact, const Move& move) const {
        std::vector<Axis> axes = risingAxes();
        Axis rows;
        std::size_t width = bytesPerSample(own_.format().type);
        while (!axes.empty() && (exact ? axes[0].stride == width : axes[0].stride <= 4 * width) &&
               width + axes[0].reach() <= widestBlock) {
            width += axes[0].reach();
            axes.erase(axes.begin());
        }
        if (!axes.empty() && axes[0].stride >= width && axes[0].length * width <= largestBlock) {
            rows = axes[0];
            axes.erase(axes.begin());
        }
        const texelscope::ArrayShape shape{1, static_cast<int>(rows.length),
                                           static_cast<int>(width)};
        const texelscope::Strides strides{0, static_cast<std::ptrdiff_t>(rows.stride), 1, 1};
        eachOffset(axes, 0, [&](std::size_t offset) {
            move(Strided({shape, extent_.data() + offset, strides, own_.view().memory}),
                 Strided({shape, bytes_.get() + offset, strides}));
        });
    }

private:
    static constexpr std::size_t widestBlock = std::size_t{1} << 23;
    static constexpr std::size_t largestBlock = std::size_t{1} << 30;

    struct Axis {
        std::size_t length = 1;
        std::size_t stride = 0;

        [[nodiscard]] std::size_t reach() const { return (length - 1) * stride; }
    };

    [[nodiscard]] std::vector<Axis> risingAxes() const {
        std::vector<Axis> axes;
        const auto add = [&](auto length, std::ptrdiff_t stride) {
            if (length > 1 && stride != 0) {
                axes.push_back(
                    {static_cast<std::size_t>(length), static_cast<std::size_t>(std::abs(stride))});
            }
        };
        const texelscope::View& view = own_.view();
        add(view.shape.frames, view.strides.frame);
        add(view.shape.height, view.strides.row);
        add(view.shape.width, view.strides.pixel);
        add(view.shape.channels, view.strides.channel);
        std::ranges::sort(axes, {}, &Axis::stride);
        return axes;
    }

    template <typename Visit>
    static void eachOffset(std::span<const Axis> axes, std::size_t start, const Visit& visit) {
        if (axes.empty()) {
            visit(start);
            return;
        }
        for (std::size_t index = 0; index < axes.back().length; ++index) {
            eachOffset(axes.first(axes.size() - 1), start + index * axes.back().stride, visit);
        }
    }

    const Strided& own_;
    std::span<std::byte> extent_;
    std::unique_ptr<std::byte[]> bytes_;
};

void checkTransfer(const Strided& source, const Strided& target, const Strided& host) {
    checkTarget(source.format(), target.format());
    checkFrameCounts(source, target);
    if (!host.onHost()) {
        throw Error("an upload's source, and a download's target, are in ordinary memory");
    }
}

} // namespace

void download(Backend& backend, const Strided& own, const Strided& host) {
    if (own.onHost()) {
        copyOnHost(own, host);
    } else if (backend.takes(own, true)) {
        const Frames frames(backend, backend.device(), host, Frames::Use::Overwrite);
        frames.inRuns(false, [&](Run run, Image& scratch) {
            frames.inTrueColors(run, scratch,
                                [&](const device::Frame&) { return backend.lend(own, run); });
        });
    } else if (own.count() > 0) {
        const Mirror mirror(own);
        mirror.inBlocks(
            false, [&](const Strided& from, const Strided& to) { download(backend, from, to); });
        copyOnHost(mirror.view(), host);
    }
}

void upload(Backend& backend, const Strided& host, const Strided& own) {
    if (own.onHost()) {
        copyOnHost(host, own);
    } else if (backend.takes(own, true)) {
        Image scratch;
        const bool direct = host.layout() == Strided::Layout::Interleaved;
        for (std::size_t frame = 0; frame < own.count(); ++frame) {
            backend.store(direct ? host.stored(frame)
                                 : host.gather(frame, scratch, host.view().blueFirst),
                          direct ? host.order() : Reorder{}, own, frame);
        }
    } else if (own.count() > 0) {
        const Mirror mirror(own);
        copyOnHost(host, mirror.view());
        mirror.inBlocks(true,
                        [&](const Strided& to, const Strided& from) { upload(backend, from, to); });
    }
}

} // namespace txs::api

namespace texelscope {

using namespace txs::api;

Image Device::upload(const View& image) {
    return state_->call([&] {
        const Strided from(image);
        checkTransfer(from, from, from);
        const auto import = [&] {
            txs::Image scratch;
            const bool direct = from.layout() == Strided::Layout::Interleaved;
            return state_->device().import(direct ? from.stored(0)
                                                  : from.gather(0, scratch, false));
        };
        if (std::optional<Image> made = state_->adopt(import, from)) {
            return std::move(*made);
        }
        Image copy = state_->allocate(image);
        txs::api::upload(*state_, from, Strided(copy.view()));
        return copy;
    });
}

void Device::upload(const View& image, const MutableView& target) {
    state_->call([&] {
        const Strided from(image);
        const Strided to = state_->check(target);
        checkTransfer(from, to, from);
        txs::api::upload(*state_, from, to);
    });
}

void Device::download(const View& source, const MutableView& target) {
    state_->call([&] {
        const Strided from = state_->check(source);
        const Strided to(target);
        checkTransfer(from, to, to);
        txs::api::download(*state_, from, to);
    });
}

} // namespace texelscope
