#include <texelscope/cuda.hpp>

#include <fmt/core.h>

#include "cuda_convert.hpp"

// Batches, planes and results on the card are beyond the Device interface, so this calls the
// operations that the CUDA Device is made of.

namespace texelscope {

using namespace txs::api;
namespace cuda = txs::cuda;

static_assert(sizeof(ChannelSum) == sizeof(cuda::SumRecord));
static_assert(sizeof(ChannelStatistics) == sizeof(cuda::StatisticsRecord));

// What it hands out keeps it alive.
struct CudaMask::State {
    std::shared_ptr<const void> owner;
    cuda::Scene scene;
};

struct Cuda::State : std::enable_shared_from_this<State> {
    State(std::shared_ptr<const cuda::Context> context, const CudaOptions& options)
        : queue(std::move(context), static_cast<CUstream>(options.stream),
                options.timings ? &stages : nullptr) {}

    [[nodiscard]] cuda::View viewOf(const CudaView& view) const {
        return toEngine(view, *queue.context());
    }

    CudaMask keep(const cuda::Outlines& outlines, int width, int height,
                  cuda::DeviceVertices vertices = {}) {
        const txs::Size size = toEngine(Format{width, height}).size();
        return {std::make_shared<CudaMask::State>(CudaMask::State{
                    shared_from_this(), cuda::makeScene(queue, outlines, size, vertices)}),
                outlines.regions.size()};
    }

    [[nodiscard]] const cuda::Scene& sceneOf(const CudaMask& mask) const {
        if (mask.state_->owner.get() != this) {
            throw txs::Error("the mask was made by another Cuda");
        }
        return mask.state_->scene;
    }

    [[nodiscard]] const cuda::Scene& sceneFor(const CudaMask& mask, const Format& format) const {
        checkMaskSize(sceneOf(mask).frame, toEngine(format).size());
        return sceneOf(mask);
    }

    /// Of a target that a mask is drawn in.
    [[nodiscard]] cuda::View greyViewOf(const CudaView& target) const {
        if (target.format.channels != Channels::Grey) {
            throw txs::Error("a mask is drawn in one channel; give a Grey target, or use fill");
        }
        return viewOf(target);
    }

    [[nodiscard]] cuda::View transferredView(const CudaView& view, const Format& onHost) const {
        checkTarget(toEngine(onHost), toEngine(view.format));
        if (view.frames != 1 || view.format.rows != RowOrder::TopFirst) {
            throw txs::Error("a transfer takes one frame, which is stored top first on the card");
        }
        return viewOf(view);
    }

    template <typename Convert> auto later(const cuda::Subject& subject, Convert convert) {
        const auto work = cuda::measure(queue, subject).then(convert);
        const auto self = shared_from_this();
        return Pending<decltype(work.get())>(
            [self, work] { return translatingErrors([&] { return work.ready(); }); },
            [self, work] { return translatingErrors([&] { return work.get(); }); });
    }

    template <typename Record>
    void measureInto(const cuda::Subject& subject, Record* results, std::size_t count) {
        if (count < subject.records()) {
            throw txs::Error(fmt::format("there are {} results, and room for {}; give one for each "
                                         "channel of each region of each frame",
                                         subject.records(), count));
        }
        checkDeviceArray(results, subject.records(), sizeof(Record), alignof(Record),
                         "the array of results", *queue.context());
        cuda::measureInto(queue, subject, results);
    }

    txs::Timeline stages;
    cuda::Queue queue;
    /// It starts threads only for a large transfer.
    txs::ThreadPool pool;
};

namespace {

float maskSample(double value, const Format& format) {
    return *txs::fillSamples({{value}}, toEngine(format)).front();
}

} // namespace

int Cuda::countDevices() {
    try {
        return cuda::Driver::system().countCards();
    } catch (const txs::DeviceError&) {
        return 0;
    }
}

int Cuda::deviceOf(const void* memory) {
    return translatingErrors([&] { return cuda::cardHolding(cuda::Driver::system(), memory); });
}

Cuda Cuda::onDevice(int number, const CudaOptions& options) {
    return translatingErrors([&] {
        return Cuda(std::make_shared<State>(cuda::Context::primary(cuda::Driver::system(), number),
                                            options));
    });
}

Cuda Cuda::inCurrentContext(const CudaOptions& options) {
    return translatingErrors([&] {
        return Cuda(
            std::make_shared<State>(cuda::Context::current(cuda::Driver::system()), options));
    });
}

int Cuda::device() const {
    return state_->queue.context()->card().number;
}

void Cuda::setStream(void* stream) {
    translatingErrors([&] { state_->queue.setStream(static_cast<CUstream>(stream)); });
}

void Cuda::precede(void* stream) {
    translatingErrors([&] { state_->queue.precede(static_cast<CUstream>(stream)); });
}

void Cuda::wait() {
    translatingErrors([&] { state_->queue.finish(); });
}

CudaBuffer Cuda::allocate(std::size_t bytes) {
    return translatingErrors([&] {
        const auto kept = std::make_shared<std::pair<std::shared_ptr<State>, cuda::Loan>>(
            state_, state_->queue.borrow(bytes));
        return CudaBuffer({kept, kept->second.get()}, bytes);
    });
}

void Cuda::upload(ImageView image, MutableCudaView target) {
    translatingErrors([&] {
        cuda::upload(state_->queue, toEngine(image), state_->transferredView(target, image.format),
                     orderOf(image.format).then(orderOf(target.format)), state_->pool);
    });
}

void Cuda::download(CudaView source, MutableImageView target) {
    translatingErrors([&] {
        cuda::download(state_->queue, state_->transferredView(source, target.format),
                       toEngine(target), orderOf(source.format).then(orderOf(target.format)),
                       state_->pool);
    });
}

CudaMask Cuda::rasterize(const std::vector<Region>& regions, int width, int height) {
    return translatingErrors([&] { return state_->keep(toOutlines(regions), width, height); });
}

CudaMask Cuda::rasterizeSet(const RegionSet& regions, int width, int height) {
    return translatingErrors([&] {
        const txs::Size size = toEngine(Format{width, height}).size();
        cuda::Outlines outlines;
        for (const txs::Region& region : regionsForFrame(regions, size)) {
            outlines.add(region, size);
        }
        return state_->keep(outlines, width, height);
    });
}

CudaMask Cuda::rasterizeFromDevice(const CudaPolygons& polygons, int width, int height) {
    return translatingErrors([&] {
        const cuda::Outlines outlines = toOutlines(polygons);
        return state_->keep(outlines, width, height,
                            verticesOf(polygons, outlines.edgeCount, *state_->queue.context()));
    });
}

void Cuda::check(const CudaMask& mask) {
    translatingErrors([&] { state_->sceneOf(mask).vertices.require(); });
}

CudaMask Cuda::maskFrom(CudaView image) {
    return translatingErrors([&] {
        return state_->keep(cuda::outlinesFromImage(state_->queue, state_->viewOf(image),
                                                    toEngine(image.format).colorChannels()),
                            image.format.width, image.format.height);
    });
}

void Cuda::drawUnion(MutableCudaView target, const CudaMask& mask, double value) {
    translatingErrors([&] {
        cuda::drawUnion(state_->queue, state_->greyViewOf(target),
                        state_->sceneFor(mask, target.format), maskSample(value, target.format));
    });
}

void Cuda::drawLabels(MutableCudaView target, const CudaMask& mask) {
    translatingErrors([&] {
        checkLabelsFit(mask.regions(), toEngine(target.format).type);
        cuda::drawLabels(state_->queue, state_->greyViewOf(target),
                         state_->sceneFor(mask, target.format));
    });
}

void Cuda::drawInstances(MutableCudaView target, const CudaMask& mask, double value) {
    translatingErrors([&] {
        if (target.frames != mask.regions()) {
            throw txs::Error(fmt::format("the target needs a frame for each of {} regions, and it "
                                         "has {}",
                                         mask.regions(), target.frames));
        }
        cuda::drawEachRegion(state_->queue, state_->greyViewOf(target),
                             state_->sceneFor(mask, target.format),
                             maskSample(value, target.format));
    });
}

void Cuda::fill(MutableCudaView image, const CudaMask& mask, const std::vector<double>& values,
                Side side) {
    translatingErrors([&] {
        cuda::fill(state_->queue, state_->viewOf(image), toEngine(image.format),
                   state_->sceneFor(mask, image.format),
                   {{values.begin(), values.end()}, side == Side::Outside});
    });
}

void Cuda::fillPoly(MutableCudaView image, const std::vector<Region>& regions,
                    const std::vector<double>& values, Side side) {
    fill(image, rasterize(regions, image.format.width, image.format.height), values, side);
}

Pending<Sums> Cuda::sum(CudaView image) {
    return translatingErrors([&] {
        return state_->later({state_->viewOf(image), nullptr, txs::Detail::SumOnly}, toSums);
    });
}

Pending<Statistics> Cuda::measure(CudaView image) {
    return translatingErrors([&] {
        return state_->later({state_->viewOf(image)},
                             [](const txs::Statistics& all) { return toInstalled(all); });
    });
}

Pending<std::vector<Statistics>> Cuda::measure(CudaView image, const CudaMask& mask) {
    return translatingErrors([&] {
        return state_->later(
            {state_->viewOf(image), &state_->sceneFor(mask, image.format)},
            [channels = channelCount(image.format.channels)](const txs::Statistics& all) {
                return toInstalled(cuda::byRegion(all, channels));
            });
    });
}

void Cuda::sum(CudaView image, ChannelSum* results, std::size_t count) {
    translatingErrors([&] {
        state_->measureInto({state_->viewOf(image), nullptr, txs::Detail::SumOnly}, results, count);
    });
}

void Cuda::measure(CudaView image, ChannelStatistics* results, std::size_t count) {
    translatingErrors([&] { state_->measureInto({state_->viewOf(image)}, results, count); });
}

void Cuda::measure(CudaView image, const CudaMask& mask, ChannelStatistics* results,
                   std::size_t count) {
    translatingErrors([&] {
        state_->measureInto({state_->viewOf(image), &state_->sceneFor(mask, image.format)}, results,
                            count);
    });
}

std::vector<StageTiming> Cuda::takeTimings() {
    return translatingErrors([&] {
        state_->queue.poll();
        return toInstalled(state_->stages.takeEvents());
    });
}

} // namespace texelscope
