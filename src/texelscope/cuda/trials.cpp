// What `texelscope bench` measures of a card beyond its stages. Each has a queue of its own, with
// no timeline, and makes the calls that the installed library makes.

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "cuda/device.hpp"
#include "device/runs.hpp"

namespace txs::cuda {
namespace {

/// The bytes a second of the fastest of some copies.
double fastestCopy(const std::shared_ptr<const Context>& context, bool fromHost) {
    Queue queue(context, std::nullopt, nullptr);
    // Too large for any card's cache.
    const std::size_t bytes =
        std::min(std::size_t{fromHost ? 64U : 512U} << 20, context->card().bytes / 16);
    const Loan from = fromHost ? queue.borrowPinned(bytes) : queue.borrow(bytes);
    const Loan to = queue.borrow(bytes);
    constexpr int copies = 4;
    double best = 0;
    for (int attempt = 0; attempt < 3; ++attempt) {
        const double start = nowSeconds();
        queue.run({StageKind::Upload}, [&](Queue::Turn& turn) {
            for (int copy = 0; copy < copies; ++copy) {
                turn.copy(to.get(), from.get(), bytes);
            }
        });
        queue.finish();
        best = std::max(best, copies * static_cast<double>(bytes) / (nowSeconds() - start));
    }
    return best;
}

/// What the trials share. Its memory is borrowed by the first run that needs it.
class TrialBench {
public:
    TrialBench(const std::shared_ptr<const Context>& context, ImageView image)
        : queue(context, std::nullopt, nullptr), image_(image) {}

    const View& frame() {
        if (!pixels_) {
            pixels_ = queue.borrow(image_.format.bytes());
            frame_ = packedView(pixels_.get(), image_.format);
            ThreadPool pool(1);
            upload(queue, image_, frame_, {}, pool);
        }
        return frame_;
    }

    /// Frames of bytes, which the next call may move.
    View scratch(Size size, std::size_t frames) {
        const ImageFormat format{size.width, size.height};
        if (const std::size_t bytes = frames * format.bytes(); bytes > scratchBytes_) {
            scratch_ = queue.borrow(bytes);
            scratchBytes_ = bytes;
            queue.run({StageKind::Fill},
                      [&](Queue::Turn& turn) { turn.set(scratch_.get(), 7, bytes); });
        }
        return packedView(scratch_.get(), format, frames);
    }

    Scene sceneOf(std::span<const Region> regions, Size size) {
        Outlines outlines;
        outlines.add(regions, size);
        return makeScene(queue, outlines, size);
    }

    Scene sceneOnDevice(const Ring& ring, Size size) {
        if (const std::size_t bytes = ring.size() * sizeof(Point); !vertices_) {
            vertices_ = queue.borrow(bytes);
            const Loan staging = queue.borrowPinned(bytes);
            std::memcpy(staging.get(), ring.data(), bytes);
            queue.run({StageKind::Upload}, [&](Queue::Turn& turn) {
                turn.hold(staging, bytes);
                turn.copy(vertices_.get(), staging.get(), bytes);
            });
        }
        Outlines outlines;
        outlines.beginRegion();
        outlines.beginPart(FillRule::OpenCv);
        outlines.addRingOnDevice(ring.size(), DeviceRing::packed(vertices_.get(), VertexType::F64));
        return makeScene(queue, outlines, size);
    }

    void measureOnCard(const Subject& subject) {
        measureInto(queue, subject,
                    queue.borrow(subject.records() * sizeof(StatisticsRecord)).get());
    }

    Queue queue;

private:
    ImageView image_;
    View frame_{};
    Loan pixels_, scratch_, vertices_;
    std::size_t scratchBytes_ = 0;
};

} // namespace

double Device::copyBandwidth() {
    return 2 * fastestCopy(queue_.context(), false);
}

double Device::uploadBandwidth() {
    return fastestCopy(queue_.context(), true);
}

std::vector<device::Trial> Device::trials(ImageView image, const device::TrialShapes& shapes) {
    const auto bench = std::make_shared<TrialBench>(queue_.context(), image);
    std::vector<device::Trial> trials;
    const auto add = [&](const std::string& name, int calls, std::uint64_t bytes,
                         const std::function<void(TrialBench&)>& call) {
        trials.push_back({"queued " + name,
                          [=] {
                              for (int made = 0; made < calls; ++made) {
                                  call(*bench);
                              }
                              bench->queue.finish();
                          },
                          calls, bytes});
    };
    constexpr int many = 100;
    constexpr int few = 10;
    const ImageFormat format = image.format;
    const Size size = format.size();
    const auto pixels = static_cast<std::uint64_t>(size.area());

    const auto addMask = [&](const std::string& name,
                             const std::function<Scene(TrialBench&)>& scene) {
        add(name, many, pixels,
            [=](TrialBench& on) { drawUnion(on.queue, on.scratch(size, 1), scene(on), 255); });
    };
    const auto afresh = [size](const Region& region) {
        return [size, region](TrialBench& on) { return on.sceneOf({&region, 1}, size); };
    };
    const auto star = afresh(shapes.star);
    addMask("byte mask of star", star);
    addMask("byte mask of outline", afresh(shapes.outline));
    addMask("byte mask of outline on card",
            [size, ring = shapes.outline.parts[0].rings[0]](TrialBench& on) {
                return on.sceneOnDevice(ring, size);
            });
    addMask("byte mask of kept outline",
            [kept = afresh(shapes.outline)(*bench)](TrialBench&) { return kept; });
    add("rasterize and fill star", many, 0,
        [=](TrialBench& on) { cuda::fill(on.queue, on.frame(), format, star(on), {}); });

    const std::size_t planes = shapes.instances.size();
    const std::size_t planesBytes = planes * static_cast<std::size_t>(shapes.instanceFrame.area());
    add(fmt::format("{} polygons to planes", planes), few, planesBytes, [=](TrialBench& on) {
        drawEachRegion(on.queue, on.scratch(shapes.instanceFrame, planes),
                       on.sceneOf(shapes.instances, shapes.instanceFrame), 1);
    });
    add(fmt::format("memset of {} planes", planes), few, planesBytes,
        [=, plane = shapes.instanceFrame](TrialBench& on) {
            Byte* memory = on.scratch(plane, planes).data;
            on.queue.run({StageKind::Fill},
                         [&](Queue::Turn& turn) { turn.set(memory, 0, planesBytes); });
        });

    // The masks are drawn by the first run, which is not the fastest.
    add(fmt::format("runs of {} masks", planes), few, planesBytes,
        [this, shapes, planes, masks = std::make_shared<device::Frame>()](TrialBench&) {
            if (!*masks) {
                const Size plane = shapes.instanceFrame;
                *masks = drawInto(allocate({plane.width, plane.height}, planes),
                                  rasterize(shapes.instances, plane),
                                  {.of = device::Drawing::Of::Instances, .value = 1});
            }
            runs({masks.get(), 1}, {0, shapes.instanceFrame});
        });

    add("statistics in star", many, 0, [kept = star(*bench)](TrialBench& on) {
        on.measureOnCard({on.frame(), &kept});
    });
    add("sum of each channel", many, format.bytes(), [](TrialBench& on) {
        on.measureOnCard({on.frame(), nullptr, Detail::SumOnly});
    });
    constexpr std::size_t smallBytes = 64 * 64;
    const std::size_t frames =
        std::min(shapes.smallFrames, queue_.context()->card().bytes / 3 / smallBytes);
    add(fmt::format("sums of {} frames of 64x64", frames), few, frames * smallBytes,
        [frames](TrialBench& on) {
            on.measureOnCard({on.scratch({64, 64}, frames), nullptr, Detail::SumOnly});
        });
    return trials;
}

} // namespace txs::cuda
