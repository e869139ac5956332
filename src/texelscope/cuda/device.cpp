#include "cuda/device.hpp"

#include <algorithm>

#include "cuda/frames.hpp"

namespace txs::cuda {
namespace {

using device::Frame;
using device::Masks;

constexpr std::size_t pinnedBatchBytes = std::size_t{16} << 20;

/// Transfers go by rows in memory order. This gives such a view, and how `order` differs from it.
std::pair<View, Reorder> asStored(const Frame& frame, Reorder order) {
    View view = viewOf(frame);
    const bool bottomFirst = view.rowStride < 0;
    if (bottomFirst) {
        view.data = view.at(0, 0, 0, view.height - 1);
        view.rowStride = -view.rowStride;
    }
    return {view, order.then({frame.order().swapRedAndBlue, bottomFirst})};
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

Device::Device(device::Options options, std::shared_ptr<const Context> context,
               std::optional<CUstream> stream)
    : device::Device(std::move(options)),
      queue_(std::move(context), stream, this->options().timeline) {}

device::Info Device::info() const {
    return {.kind = "cuda",
            .model = queue_.context()->card().name,
            .can = abilities,
            .batchBytes = pinnedBatchBytes};
}

Frame Device::allocate(const ImageFormat& format, std::size_t frames) {
    auto pixels = std::make_shared<CardPixels>();
    pixels->view = packedView(nullptr, format, frames);
    pixels->memory = queue_.borrow(format.bytes() * frames);
    pixels->view.data = pixels->memory.get();
    return {format, std::move(pixels)};
}

Frame Device::wrap(const View& view, const ImageFormat& format, bool swapRedAndBlue) {
    auto pixels = std::make_shared<CardPixels>();
    pixels->view = view;
    return {format, std::move(pixels), {.swapRedAndBlue = swapRedAndBlue}};
}

Frame Device::import(ImageView pixels, std::shared_ptr<const void>) {
    Frame frame = allocate(pixels.format);
    upload(pixels, {}, frame);
    return frame;
}

void Device::upload(ImageView pixels, Reorder order, const Frame& into) {
    const auto [view, change] = asStored(into, order);
    cuda::upload(queue_, pixels, view, change, pool());
}

void Device::download(const Frame& frame, MutableImageView into, Reorder order) {
    const auto [view, change] = asStored(frame, order);
    cuda::download(queue_, view, into, change, pool());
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
            addRegionOf(outlines, region.kept->outlines, region.kept->scene, region.index);
        }
        return keepScene(queue_, std::move(outlines), masks.frame());
    };
    static const Scene none = makeScene(queue_, {}, {});
    return masks.each().empty() ? none : masks.derived<KeptScene>(gather).scene;
}

void Device::check(const Masks& masks) {
    sceneOf(masks).vertices.require();
}

Masks Device::rasterize(std::span<const Region> regions, Size frame) {
    Outlines outlines;
    {
        const CpuStage stage(regions.empty() ? nullptr : options().timeline, StageKind::Mask, 0,
                             "snapping");
        outlines.add(regions, frame);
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

Frame Device::drawInto(Frame target, const Masks& masks, const device::Drawing& drawing) {
    // The kernel numbers regions by their places.
    if (!drawing.numbers.empty()) {
        return device::Device::drawInto(std::move(target), masks, drawing);
    }
    target = writable(std::move(target));
    const auto value = static_cast<float>(drawing.value);
    if (drawing.of == device::Drawing::Of::Labels) {
        drawLabels(queue_, viewOf(target), sceneOf(masks));
    } else if (drawing.of == device::Drawing::Of::Union) {
        drawUnion(queue_, viewOf(target), sceneOf(masks), value);
    } else {
        drawEachRegion(queue_, viewOf(target), sceneOf(masks), value);
    }
    return target;
}

Frame Device::writable(Frame frame) {
    if (!frame.shared() || !frame.as<CardPixels>().memory) {
        return frame;
    }
    Frame copy = allocate(frame.format(), viewOf(frame).frames);
    const std::size_t bytes = frame.format().bytes() * viewOf(frame).frames;
    queue_.run({StageKind::Fill, "copy", 2 * bytes},
               [&](Queue::Turn& turn) { turn.copy(viewOf(copy).data, viewOf(frame).data, bytes); });
    return copy;
}

Frame Device::fill(Frame frame, const Masks& masks, const Fill& fill) {
    frame = writable(std::move(frame));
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

void Device::measureInto(const Frame& frame, const Masks* masks, Detail detail,
                         std::span<const Field> fields, bool reversed) {
    const Subject subject{viewOf(frame), masks != nullptr ? &sceneOf(*masks) : nullptr, detail};
    const std::size_t record =
        detail == Detail::Full ? sizeof(StatisticsRecord) : sizeof(SumRecord);
    if (subject.records() == 0) {
        return;
    }
    if (fields.size() == 1 && fields[0].bytes == record && !reversed) {
        cuda::measureInto(queue_, subject, fields[0].to);
        return;
    }
    const Loan records = queue_.borrow(subject.records() * record);
    cuda::measureInto(queue_, subject, records.get());
    const auto count = static_cast<unsigned>(subject.records());
    const auto group = static_cast<unsigned>(reversed ? frame.format().channels : 1);
    const auto words = [](std::size_t bytes) { return static_cast<unsigned>(bytes / 8); };
    // The driver may refuse a pitched copy within the card, unless it chose the pitches itself.
    queue_.run({StageKind::Reduce, "columns"}, [&](Queue::Turn& turn) {
        for (const Field& field : fields) {
            turn.launch(Kernel::pickField, divideRoundingUp(count, blockThreads),
                        FieldJob{reinterpret_cast<std::uint64_t*>(records.get() + field.offset),
                                 static_cast<std::uint64_t*>(field.to), count, words(record),
                                 words(field.bytes), group});
        }
    });
}

std::unique_ptr<device::Batch> Device::makeBatch() {
    return std::make_unique<PinnedBatch>(queue_);
}

} // namespace txs::cuda
