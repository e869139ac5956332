#include "gl/device.hpp"

#include <optional>

#include "device/trip.hpp"
#include "gl/foreign_texture.hpp"
#include "gl/operations.hpp"
#include "gl/plumbing/context_thread.hpp"

namespace txs::gl {
namespace {

using device::Frame;
using device::Masks;

constexpr std::size_t mappedBatchBytes = std::size_t{16} << 20U;

template <typename Value> struct Held : device::Storage {
    explicit Held(Value held) : value(std::move(held)) {}
    /// Taken only from a frame that nothing shares.
    mutable Value value;
};

template <typename Value> std::shared_ptr<const device::Storage> hold(Value value) {
    return std::make_shared<Held<Value>>(std::move(value));
}

Frame frameOf(GpuImage image) {
    const ImageFormat format = image.format;
    return {format, hold(std::move(image))};
}

const ForeignTexture* foreignOf(const Frame& frame) {
    const auto* held = frame.find<Held<ForeignTexture>>();
    return held != nullptr ? &held->value : nullptr;
}

/// To be read only. With masks, the pixels outside them are undefined.
GpuImage tilesOf(Resources& resources, const Frame& frame, StageKind stage, Reorder change = {},
                 const GpuMasks* masks = nullptr) {
    const ForeignTexture* foreign = foreignOf(frame);
    return foreign != nullptr ? foreign->read(resources, change, stage, masks)
                              : frame.as<Held<GpuImage>>().value;
}

/// To be drawn on.
GpuImage takeTiles(const Frame& frame) {
    GpuImage& image = frame.as<Held<GpuImage>>().value;
    return frame.shared() ? image : std::move(image);
}

Reorder rowsOf(const Frame& frame) {
    return {.flipRows = frame.order().flipRows};
}

GpuMasks patchesOf(const Masks& masks) {
    GpuMasks patches;
    patches.reserve(masks.each().size());
    for (const device::Mask& mask : masks.each()) {
        patches.push_back(&mask.as<Held<RegionMask>>().value);
    }
    return patches;
}

/// A share in a value's storage, seen as the thing that it holds.
template <typename Value> std::shared_ptr<const Value> shareIn(const device::Opaque& value) {
    return {std::make_shared<device::Opaque>(value), &value.as<Held<Value>>().value};
}

} // namespace

template <typename Work> auto Device::call(Work&& work) {
    std::optional<decltype(work(*resources_))> result;
    inOneTurn([&] { result.emplace(work(*resources_)); });
    return std::move(*result);
}

/// `work` issues the passes, and returns what collects their result.
template <typename Work> auto Device::later(Work&& work) {
    return call([&](Resources& resources) {
        auto collect = work(resources);
        checkErrors("measuring an image");
        const auto fence = resources.bin->collectLater(resources.buffers.fence());
        return device::Pending<decltype(collect())>(
            [this, fence] { return call([&](Resources&) { return fence->reached(); }); },
            [this, fence, collect = std::move(collect)] {
                const auto wait = [&] { fence->wait(); };
                thread_ ? thread_->call(wait, [&] { return fence->reached(); }) : wait();
                return collect();
            });
    });
}

class Device::MappedBatch final : public device::Batch {
public:
    explicit MappedBatch(gl::Device& device) : device_(device) {}

    std::byte* memory() override {
        if (!frames_) {
            frames_ = device_.call([](Resources& resources) {
                return resources.buffers.borrow(Buffers::Place::Upload, mappedBatchBytes);
            });
        }
        return frames_->memory;
    }

    std::span<const ChannelStatistics> measure(const ImageFormat& format, std::size_t count,
                                               Detail detail) override {
        const auto issue = [&](Resources& resources) {
            const BufferLoan frames = std::move(frames_);
            return measureFrames(resources, frames->name(), format, count, detail);
        };
        results_ = device_.later(issue).get();
        return results_;
    }

private:
    gl::Device& device_;
    BufferLoan frames_;
    Statistics results_;
};

Device::Device(device::Options options)
    : device::Device(std::move(options)),
      resources_(std::make_unique<Resources>(this->options(), pool())) {}

Device::Device(device::Options options, const OpenContext& open)
    : device::Device(std::move(options)), thread_(std::make_unique<ContextThread>()) {
    thread_->call([&] {
        const std::shared_ptr<void> context = open();
        resources_ = std::make_unique<Resources>(this->options(), pool());
        context_ = context;
    });
}

Device::~Device() {
    const auto stop = [this] {
        resources_->bin->empty();
        resources_.reset();
        context_.reset();
    };
    thread_ ? thread_->call(stop) : stop();
}

void Device::inOneTurn(const std::function<void()>& calls) {
    const auto turn = [&] {
        resources_->bin->empty();
        calls();
    };
    thread_ ? thread_->call(turn) : turn();
}

const DriverInfo& Device::driver() const {
    return resources_->driver;
}

device::Info Device::info() const {
    return {"gl", driver().renderer, kind().can, driver().software, false, mappedBatchBytes};
}

Frame Device::import(ImageView pixels, std::shared_ptr<const void> /*owner*/) {
    if (!isKernelType(pixels.format.type)) {
        return import(Image::copyOf(pixels, SampleType::F32).view());
    }
    return call([&](Resources& resources) { return frameOf(upload(resources, pixels)); });
}

void Device::download(const Frame& frame, MutableImageView into, Reorder order) {
    inOneTurn([&] {
        gl::download(*resources_,
                     tilesOf(*resources_, frame, StageKind::Download, frame.order().then(order)),
                     into);
    });
}

Masks Device::rasterize(std::span<const Region> regions, Size frame) {
    std::vector<device::Mask> masks;
    for (RegionMask& mask :
         call([&](Resources& resources) { return gl::rasterize(resources, regions, frame); })) {
        masks.emplace_back(hold(std::move(mask)));
    }
    return {frame, std::move(masks)};
}

Masks Device::maskFrom(const Frame& frame) {
    return call([&](Resources& resources) {
        const GpuImage image = tilesOf(resources, frame, StageKind::Mask, rowsOf(frame));
        return Masks(image.format.size(), {device::Mask(hold(maskFromImage(resources, image)))});
    });
}

Frame Device::draw(const Masks& masks, bool labels) {
    return call([&](Resources& resources) {
        return frameOf(drawMasks(resources, patchesOf(masks), masks.frame(), labels));
    });
}

Frame Device::filter(const Frame& frame, std::span<const FilterPlan> steps, Stage stage,
                     const Frame& into) {
    const device::FittedSteps fitted(*this, frame, steps, stage);
    return call([&](Resources& resources) {
        // With no step to make a copy, the result would share the caller's texels.
        const ForeignTexture* foreign = foreignOf(frame);
        GpuImage result = foreign != nullptr && steps.empty()
                              ? foreign->copy(resources, frame.order(), StageKind::Filter)
                              : tilesOf(resources, frame, StageKind::Filter, frame.order());
        result = gl::filter(resources, result, fitted.steps, stage);
        if (into) {
            into.as<Held<ForeignTexture>>().value.write(resources, result, into.order());
        }
        return into ? into : frameOf(std::move(result));
    });
}

Frame Device::replaceInside(Frame frame, const Frame& filtered, const Masks& masks) {
    return call([&](Resources& resources) {
        const GpuImage& source = filtered.as<Held<GpuImage>>().value;
        const GpuMasks inside = patchesOf(masks);
        if (const ForeignTexture* foreign = foreignOf(frame)) {
            foreign->write(resources, source, frame.order(), &inside);
            return frame;
        }
        GpuImage image = takeTiles(frame);
        gl::replaceInside(resources, image, source, inside);
        return frameOf(std::move(image));
    });
}

Frame Device::filterInside(Frame frame, std::span<const FilterPlan> steps, Stage stage,
                           const Masks& masks) {
    const device::FittedSteps fitted(*this, frame, steps, stage);
    Rect bounds;
    for (const RegionMask* mask : patchesOf(masks)) {
        for (const MaskPatch& patch : mask->patches) {
            bounds = enclose(bounds, patch.area);
        }
    }
    const Frame filtered = call([&](Resources& resources) {
        const GpuImage image = tilesOf(resources, frame, StageKind::Filter, frame.order());
        return frameOf(gl::filter(resources, image, fitted.steps, stage, bounds));
    });
    return replaceInside(std::move(frame), filtered, masks);
}

Frame Device::fill(Frame frame, const Masks& masks, const Fill& fill) {
    return call([&](Resources& resources) {
        GpuMasks where = patchesOf(masks);
        if (fill.outside) {
            const auto unite = [&] {
                return hold(
                    maskFromImage(resources, drawMasks(resources, where, masks.frame(), false)));
            };
            where = {&masks.derived<Held<RegionMask>>(unite).value};
        }
        if (const ForeignTexture* foreign = foreignOf(frame)) {
            foreign->fill(resources, where, fill, frame.order().flipRows);
            return frame;
        }
        GpuImage image = takeTiles(frame);
        gl::fill(resources, image, where, fill);
        return frameOf(std::move(image));
    });
}

device::Pending<Statistics> Device::measure(const Frame& frame, Detail detail) {
    return later([&](Resources& resources) {
        return gl::measure(resources, tilesOf(resources, frame, StageKind::Reduce), detail);
    });
}

device::Pending<std::vector<Statistics>> Device::measure(const Frame& frame, const Masks& masks) {
    return later([&](Resources& resources) {
        const GpuMasks inside = patchesOf(masks);
        return gl::measure(resources,
                           tilesOf(resources, frame, StageKind::Reduce, rowsOf(frame), &inside),
                           inside);
    });
}

device::Pending<std::vector<ChannelSum>> Device::sum(const Frame& frame,
                                                     const SumOptions& options) {
    if (options.method == SumMethod::Reduce) {
        return device::Device::sum(frame, options);
    }
    return later([&](Resources& resources) {
        const GpuImage image = tilesOf(resources, frame, StageKind::Reduce);
        return options.method == SumMethod::Atomic    ? sumByAtomics(resources, image)
               : options.method == SumMethod::Pyramid ? sumByPyramid(resources, image)
               : options.method == SumMethod::Mipmap  ? sumByMipmap(resources, image)
                                                      : sumBySample(resources, image, options);
    });
}

device::Pending<std::vector<Tallies>> Device::tally(const Frame& frame, const Masks* masks,
                                                    std::span<const double> fractions) {
    return later([&](Resources& resources) {
        const GpuMasks inside = masks != nullptr ? patchesOf(*masks) : GpuMasks{nullptr};
        return gl::tally(resources,
                         tilesOf(resources, frame, StageKind::Reduce, rowsOf(frame),
                                 masks != nullptr ? &inside : nullptr),
                         inside, fractions);
    });
}

device::Pending<std::vector<Moments>> Device::moments(const Masks& masks) {
    return later([&](Resources& resources) { return gl::moments(resources, patchesOf(masks)); });
}

device::Pending<device::Histogram> Device::histogram(const Frame& frame,
                                                     const device::HistogramQuery& query) {
    return later([&](Resources& resources) {
        return gl::histogram(resources, tilesOf(resources, frame, StageKind::Reduce, rowsOf(frame)),
                             query.mask ? &query.mask.as<Held<RegionMask>>().value : nullptr,
                             query);
    });
}

std::unique_ptr<device::Batch> Device::makeBatch() {
    return std::make_unique<MappedBatch>(*this);
}

void Device::finish() {
    inOneTurn([&] {
        resources_->passes.settle();
        do {
            glFinish();
            checkForReset();
        } while (resources_->timer.poll());
    });
}

void Device::pollTimers() {
    inOneTurn([&] { resources_->timer.poll(); });
}

Clock Device::clock() {
    return call([](Resources& resources) { return resources.timer.clock(); });
}

double Device::copyBandwidth() {
    return call(measureCopyBandwidth);
}

double Device::uploadBandwidth() {
    return call(measureUploadBandwidth);
}

std::shared_ptr<const GpuImage> Device::texturesOf(const Frame& frame) {
    return shareIn<GpuImage>(frame);
}

std::shared_ptr<const RegionMask> Device::texturesOf(const device::Mask& mask) {
    return shareIn<RegionMask>(mask);
}

Frame Device::wrap(GLuint texture, int channels, Reorder order) {
    const ForeignTexture foreign(texture, channels);
    return {foreign.format(), hold(foreign), order};
}

std::shared_ptr<const PublishedTexture> Device::publish(const Frame& frame, Reorder change,
                                                        const Frame& like) {
    return call([&](Resources& resources) {
        const bool integer = like && foreignOf(like)->isInteger();
        return resources.bin->collectLater(std::make_shared<const PublishedTexture>(
            gl::publish(resources, frame.as<Held<GpuImage>>().value, change, integer)));
    });
}

} // namespace txs::gl
