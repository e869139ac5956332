#include "cuda/device.hpp"

#include <algorithm>

namespace txs::cuda {
namespace {

using device::Frame;
using device::Masks;

constexpr std::size_t pinnedBatchBytes = std::size_t{16} << 20;

struct CardPixels : device::Storage {
    Loan memory;
    View view{};
};

const View& viewOf(const Frame& frame) {
    return frame.as<CardPixels>().view;
}

/// The regions of one call. Their outlines are kept for lists that mix several calls.
struct KeptScene : device::Storage {
    Outlines outlines;
    Scene scene;
};

struct RegionOfScene : device::Storage {
    RegionOfScene(std::shared_ptr<const KeptScene> all, std::size_t place)
        : kept(std::move(all)), index(place) {}

    std::shared_ptr<const KeptScene> kept;
    std::size_t index;
};

std::shared_ptr<const KeptScene> keepScene(Queue& queue, Outlines outlines, Size frame) {
    auto kept = std::make_shared<KeptScene>();
    kept->outlines = std::move(outlines);
    kept->scene = makeScene(queue, kept->outlines, frame);
    return kept;
}

class PinnedBatch final : public device::Batch {
public:
    explicit PinnedBatch(Queue& queue)
        : queue_(queue), staging_(queue.borrowPinned(pinnedBatchBytes)) {}

    std::byte* memory() override { return reinterpret_cast<std::byte*>(staging_.get()); }

    std::span<const ChannelStatistics> measure(const ImageFormat& format, std::size_t count,
                                               Detail detail) override {
        const std::size_t bytes = count * format.bytes();
        const Loan frames = queue_.borrow(pinnedBatchBytes);
        queue_.run({StageKind::Upload, {}, bytes}, [&](Queue::Turn& turn) {
            turn.hold(staging_, 0);
            turn.copy(frames.get(), staging_.get(), bytes);
        });
        results_ =
            cuda::measure(queue_, {packedView(frames.get(), format, count), nullptr, detail}).get();
        return results_;
    }

private:
    Queue& queue_;
    Loan staging_;
    std::vector<ChannelStatistics> results_;
};

} // namespace

Device::Device(device::Options options, std::shared_ptr<const Context> context)
    : device::Device(std::move(options)),
      queue_(std::move(context), std::nullopt, this->options().timeline) {}

device::Info Device::info() const {
    return {.kind = "cuda", .model = queue_.context()->card().name, .batchBytes = pinnedBatchBytes};
}

Frame Device::allocate(const ImageFormat& format) {
    auto pixels = std::make_shared<CardPixels>();
    pixels->view = packedView(nullptr, format);
    pixels->memory = queue_.borrow(format.bytes());
    pixels->view.data = pixels->memory.get();
    return {format, std::move(pixels)};
}

Frame Device::import(ImageView pixels, std::shared_ptr<const void>) {
    Frame frame = allocate(pixels.format);
    upload(queue_, pixels, viewOf(frame), {}, pool());
    return frame;
}

void Device::download(const Frame& frame, MutableImageView into, Reorder order) {
    cuda::download(queue_, viewOf(frame), into, order, pool());
}

Masks Device::keep(Outlines outlines, Size frame) {
    const std::shared_ptr<const KeptScene> kept = keepScene(queue_, std::move(outlines), frame);
    std::vector<device::Mask> each;
    for (std::size_t index = 0; index < kept->outlines.regions.size(); ++index) {
        each.emplace_back(std::make_shared<RegionOfScene>(kept, index));
    }
    Masks masks(frame, std::move(each));
    masks.derived<KeptScene>([&] { return std::shared_ptr(kept); });
    return masks;
}

const Scene& Device::sceneOf(const Masks& masks) {
    const auto gather = [&] {
        Outlines outlines;
        for (const device::Mask& mask : masks.each()) {
            const auto& region = mask.as<RegionOfScene>();
            outlines.add(region.kept->outlines, region.index);
        }
        return keepScene(queue_, std::move(outlines), masks.frame());
    };
    static const Scene none = makeScene(queue_, {}, {});
    return masks.each().empty() ? none : masks.derived<KeptScene>(gather).scene;
}

Masks Device::rasterize(std::span<const Region> regions, Size frame) {
    Outlines outlines;
    {
        const CpuStage stage(regions.empty() ? nullptr : options().timeline, StageKind::Mask, 0,
                             "snapping");
        for (const Region& region : regions) {
            outlines.add(region, frame);
        }
    }
    return keep(std::move(outlines), frame);
}

Masks Device::maskFrom(const Frame& frame) {
    return keep(outlinesFromImage(queue_, viewOf(frame), frame.format().colorChannels()),
                frame.format().size());
}

Frame Device::draw(const Masks& masks, bool labels) {
    Frame image = allocate(maskFormat(masks.frame(), masks.each().size(), labels));
    if (labels) {
        drawLabels(queue_, viewOf(image), sceneOf(masks));
    } else {
        drawUnion(queue_, viewOf(image), sceneOf(masks), 255);
    }
    return image;
}

Frame Device::fill(Frame frame, const Masks& masks, const Fill& fill) {
    if (frame.shared()) {
        Frame copy = allocate(frame.format());
        const std::size_t bytes = frame.format().bytes();
        queue_.run({StageKind::Fill, "copy", 2 * bytes}, [&](Queue::Turn& turn) {
            turn.copy(viewOf(copy).data, viewOf(frame).data, bytes);
        });
        frame = std::move(copy);
    }
    cuda::fill(queue_, viewOf(frame), frame.format(), sceneOf(masks), fill);
    return frame;
}

device::Pending<Statistics> Device::measure(const Frame& frame, Detail detail) {
    return cuda::measure(queue_, {viewOf(frame), nullptr, detail});
}

device::Pending<std::vector<Statistics>> Device::measure(const Frame& frame, const Masks& masks) {
    return cuda::measure(queue_, {viewOf(frame), &sceneOf(masks)})
        .then([channels = frame.format().channels](const std::vector<ChannelStatistics>& all) {
            return byRegion(all, channels);
        });
}

std::unique_ptr<device::Batch> Device::makeBatch() {
    return std::make_unique<PinnedBatch>(queue_);
}

} // namespace txs::cuda
