#include "cpu/device.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "core/rasterize.hpp"
#include "core/span_algebra.hpp"
#include "cpu/chain.hpp"
#include "cpu/image_pool.hpp"
#include "cpu/measure.hpp"
#include "cpu/paint.hpp"
#include "cpu/runs.hpp"
#include "cpu/storage.hpp"
#include "device/trip.hpp"

namespace txs::cpu {
namespace {

using device::Frame;
using device::Masks;

constexpr device::Abilities abilities{
    .filters = true, .tallies = true, .moments = true, .comparisons = true};
/// Small enough to stay in a core's cache between the read and the sum.
constexpr int batchBytes = 256 << 10;

/// Of a frame whose use is not Read.
MutableImageView canvasOf(const Frame& frame) {
    const ImageView view = viewOf(frame);
    return {view.format, const_cast<std::byte*>(view.data), view.stride};
}

bool isWritable(const Frame& frame) {
    const Pixels::Use use = frame.as<Pixels>().use;
    return use == Pixels::Use::InPlace || (use == Pixels::Use::Own && !frame.shared());
}

bool mayOverlap(ImageView a, ImageView b) {
    const auto startsBeforeEnd = [](ImageView first, ImageView second) {
        return std::less()(first.data,
                           second.row(second.format.height - 1) + second.format.rowBytes());
    };
    return startsBeforeEnd(a, b) && startsBeforeEnd(b, a);
}

const SpanMask& unionOn(const Masks& masks, const Frame& frame) {
    if (masks.each().size() <= 1) {
        static const SpanMask none;
        return masks.each().empty() ? none : masks.each().front().as<Spans>().on(frame);
    }
    const auto make = [&] { return std::make_shared<Spans>(unite(spansOf(masks))); };
    return masks.derived<Spans>(make).on(frame);
}

/// The order that the steps want their frame in, as a change from the stored one.
Reorder changeFor(std::span<const FilterPlan> steps, const Frame& frame) {
    for (const FilterPlan& step : steps) {
        if (!step.cpu) {
            throw UsageError(fmt::format("the {} filter runs on GL only", step.name));
        }
    }
    return std::ranges::all_of(steps, &FilterPlan::symmetric) ? Reorder() : frame.order();
}

/// A chain is one stage, as its steps take turns on each tile.
std::string stageDetail(std::span<const FilterPlan> steps, const Timeline* timeline) {
    std::string names;
    for (std::size_t index = 0; timeline != nullptr && index < steps.size(); ++index) {
        names += (index > 0 ? "+" : "") + steps[index].name;
    }
    return names;
}

class CachedBatch final : public device::Batch {
public:
    explicit CachedBatch(Timeline* timeline) : timeline_(timeline) {}

    std::byte* memory() override { return memory_.view().data; }

    std::span<const ChannelStatistics> measure(const ImageFormat& format, std::size_t count,
                                               Detail detail) override {
        const CpuStage stage(timeline_, StageKind::Reduce, count * format.bytes());
        const auto channels = static_cast<std::size_t>(format.channels);
        results_.resize(count * channels);
        for (std::size_t frame = 0; frame < count; ++frame) {
            measureInto({format, memory() + frame * format.bytes(), format.rowBytes()}, detail,
                        std::span(results_).subspan(frame * channels, channels));
        }
        return results_;
    }

private:
    Timeline* timeline_;
    Image memory_{ImageFormat{batchBytes, 1}};
    std::vector<ChannelStatistics> results_;
};

std::string countThreads(int threads) {
    return fmt::format("{} thread{}", threads, threads == 1 ? "" : "s");
}

} // namespace

Device::Device(device::Options options)
    : device::Device(std::move(options)), spare_(std::make_shared<ImagePool>()) {}

device::Info Device::info() const {
    const int threads = options().threads > 0 ? options().threads : ThreadPool::availableCores();
    return {"cpu", countThreads(threads), abilities, false, true, batchBytes};
}

Frame Device::wrap(ImageView pixels, Reorder order) {
    return {pixels.format, std::make_shared<Pixels>(pixels, Pixels::Use::Read), order};
}

Frame Device::wrap(MutableImageView pixels, Reorder order) {
    return {pixels.format, std::make_shared<Pixels>(pixels, Pixels::Use::InPlace), order};
}

Frame Device::import(ImageView pixels, std::shared_ptr<const void> owner) {
    return {pixels.format, std::make_shared<Pixels>(pixels, Pixels::Use::Read, std::move(owner))};
}

Frame Device::allocate(const ImageFormat& format, Reorder order) {
    const std::shared_ptr<const Image> image = spare_->borrow(format);
    return {format, std::make_shared<Pixels>(image->view(), Pixels::Use::Own, image), order};
}

Frame Device::copy(const Frame& frame, Reorder order) {
    Frame result = allocate(frame.format(), order);
    download(frame, canvasOf(result), order);
    return result;
}

Frame Device::writable(Frame frame) {
    if (!isWritable(frame)) {
        frame = copy(frame, frame.order());
    }
    return frame;
}

void Device::download(const Frame& frame, MutableImageView into, Reorder order) {
    copyReordered(viewOf(frame), into, frame.order().then(order));
}

ImageView Device::pixels(const Frame& frame, Image& scratch) {
    return frame.order().any() ? device::Device::pixels(frame, scratch) : viewOf(frame);
}

const SpanMask& Device::pixelsOf(const device::Mask& mask) {
    return mask.as<Spans>().topFirst();
}

Masks Device::rasterize(std::span<const Region> regions, Size frame) {
    const CpuStage stage(regions.empty() ? nullptr : options().timeline, StageKind::Mask);
    std::vector<device::Mask> masks(regions.size());
    pool().forEach(regions.size(), [&](std::size_t index) {
        masks[index] =
            device::Mask(std::make_shared<Spans>(txs::rasterize(regions[index], Rect::of(frame))));
    });
    return {frame, std::move(masks)};
}

Masks Device::maskFrom(const Frame& frame) {
    const CpuStage stage(options().timeline, StageKind::Mask, 0, "from an image");
    SpanMask inside = SpanMask::fromImage(viewOf(frame));
    if (frame.order().flipRows) {
        inside = inside.flipped(frame.format().height);
    }
    return {frame.format().size(), {device::Mask(std::make_shared<Spans>(std::move(inside)))}};
}

device::Pending<std::vector<SpanMask>> Device::runs(std::span<const Frame> masks,
                                                    const device::RunQuery& query) {
    const CpuStage stage(options().timeline, StageKind::Mask,
                         masks.empty() ? 0 : masks.size() * masks.front().format().bytes(), "runs");
    std::vector<Frame> upright;
    std::vector<ImageView> views;
    views.reserve(masks.size());
    for (const Frame& mask : masks) {
        views.push_back(
            viewOf(mask.order().flipRows ? upright.emplace_back(copy(mask, {})) : mask));
    }
    return runsOf(views, query, pool());
}

Frame Device::draw(const Masks& masks, bool labels) {
    const CpuStage stage(options().timeline, StageKind::Mask, 0, labels ? "labels" : "union");
    Frame image = allocate(maskFormat(masks.frame(), masks.each().size(), labels), {});
    drawMasks(spansOf(masks), canvasOf(image));
    return image;
}

Frame Device::filter(const Frame& frame, std::span<const FilterPlan> steps, Stage stage,
                     const Frame& into) {
    const ImageView input = viewOf(frame);
    const bool overlaps = into && mayOverlap(input, viewOf(into));
    Frame result = frame;
    if (!steps.empty()) {
        const device::FittedSteps fitted(*this, frame, steps, stage);
        const Reorder change = changeFor(fitted.steps, frame);
        const Reorder worked = frame.order().then(change);
        ChainOptions how{change, worked.then(into.order()), &options().cancelled};
        const bool direct = into && (!overlaps || (input.data == viewOf(into).data &&
                                                   input.stride == viewOf(into).stride &&
                                                   runsInPlace(fitted.steps, how)));
        result = direct ? into : allocate(steps.back().output, worked);
        how.output = worked.then(result.order());
        const CpuStage timed(options().timeline, StageKind::Filter,
                             input.format.bytes() + result.format().bytes(),
                             stageDetail(steps, options().timeline));
        runChain(fitted.steps, input, canvasOf(result), pool(), how);
    } else if (!into || overlaps) {
        result = copy(frame, frame.order());
    }
    if (into && (steps.empty() || result != into)) {
        download(result, canvasOf(into), into.order());
    }
    return into ? into : result;
}

void Device::filterToPlanes(const Frame& frame, std::span<const FilterPlan> steps,
                            std::span<const MutableImageView> planes) {
    const device::FittedSteps fitted(*this, frame, steps, Stage::Compute);
    const Reorder change = changeFor(fitted.steps, frame);
    const CpuStage timed(options().timeline, StageKind::Filter,
                         frame.format().bytes() + steps.back().output.bytes(),
                         stageDetail(steps, options().timeline));
    runChainToPlanes(fitted.steps, viewOf(frame), planes, pool(),
                     {change, frame.order().then(change), &options().cancelled});
}

Frame Device::filterInside(Frame frame, std::span<const FilterPlan> steps, Stage stage,
                           const Masks& masks) {
    if (steps.empty()) {
        return frame;
    }
    const device::FittedSteps fitted(*this, frame, steps, stage);
    const Reorder change = changeFor(fitted.steps, frame);
    const SpanMask* inside = &unionOn(masks, frame);
    const CpuStage timed(options().timeline, StageKind::Filter,
                         2 * bytesUnder({&inside, 1}, frame, options().timeline),
                         stageDetail(steps, options().timeline));
    // Where the frame has to be copied, its tiles are read from the original.
    const Frame original = isWritable(frame) ? Frame() : frame;
    frame = writable(std::move(frame));
    runChainInside(fitted.steps, viewOf(original ? original : frame), canvasOf(frame), *inside,
                   pool(), {change, change, &options().cancelled});
    return frame;
}

Frame Device::replaceInside(Frame frame, const Frame& filtered, const Masks& masks) {
    const SpanMask* inside = &unionOn(masks, frame);
    const CpuStage stage(options().timeline, StageKind::Fill,
                         2 * bytesUnder({&inside, 1}, frame, options().timeline),
                         "with the filtered image");
    frame = writable(std::move(frame));
    const Frame source =
        filtered.order().then(frame.order()).any() ? copy(filtered, frame.order()) : filtered;
    cpu::replaceInside(canvasOf(frame), viewOf(source), *inside, pool());
    return frame;
}

Frame Device::fill(Frame frame, const Masks& masks, const Fill& fill) {
    const SpanMask* inside = &unionOn(masks, frame);
    const std::uint64_t bytes = bytesUnder({&inside, 1}, frame, options().timeline);
    const CpuStage stage(options().timeline, StageKind::Fill,
                         fill.outside ? frame.format().bytes() - bytes : bytes);
    frame = writable(std::move(frame));
    cpu::fill(canvasOf(frame), *inside, fill, pool());
    return frame;
}

std::unique_ptr<device::Batch> Device::makeBatch() {
    return std::make_unique<CachedBatch>(options().timeline);
}

double Device::copyBandwidth() {
    constexpr std::size_t bytes = std::size_t{36} << 20;
    const Image from = Image::zeros({bytes, 1});
    Image to = Image::zeros({bytes, 1});
    const auto parts = static_cast<std::size_t>(pool().threads());
    double best = 0;
    for (int attempt = 0; attempt < 14; ++attempt) {
        // memcpy bypasses the cache for long runs, which is faster on only some machines.
        const std::size_t run = attempt % 2 == 0 ? bytes : std::size_t{64} << 10;
        const double start = nowSeconds();
        pool().forEach(parts, [&](std::size_t part) {
            const std::size_t end = bytes * (part + 1) / parts;
            for (std::size_t at = bytes * part / parts; at < end; at += run) {
                std::memcpy(to.view().data + at, from.view().data + at, std::min(run, end - at));
            }
        });
        best = std::max(best, 2.0 * bytes / (nowSeconds() - start));
    }
    return best;
}

device::Kind kind() {
    return {.name = "cpu",
            .can = abilities,
            .open = [](std::optional<int>, const device::Options& options)
                -> std::unique_ptr<device::Device> { return std::make_unique<Device>(options); },
            .list =
                [] {
                    return std::vector<device::Listing>{
                        {countThreads(ThreadPool::availableCores())}};
                },
            .mayExist = [] { return true; },
            .estimate =
                [](const device::Workload& work) {
                    return work.frames * device::coreSeconds(work) / work.threads;
                }};
}

} // namespace txs::cpu
