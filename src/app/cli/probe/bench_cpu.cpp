#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "cli/probe/bench_cases.hpp"
#include "cli/probe/samples.hpp"
#include "core/rasterize.hpp"
#include "cpu/measure.hpp"
#include "cpu/paint.hpp"

namespace txs::cli {
namespace {

constexpr std::size_t cachedCopyBytes = 64 << 10;

/// The frame's own bytes, cut into small frames.
void sumSmallFrames(ImageView image, std::size_t frames, ThreadPool& pool) {
    constexpr ImageFormat small = BenchWorkload::smallFrame;
    const auto parts = static_cast<std::size_t>(pool.threads());
    pool.forEach(parts, [&](std::size_t part) {
        for (std::size_t i = frames * part / parts; i < frames * (part + 1) / parts; ++i) {
            std::array<ChannelStatistics, 1> result{};
            cpu::measureInto({small, image.data + i * small.bytes(), small.rowBytes()},
                             Detail::SumOnly, result);
        }
    });
}

} // namespace

void withCpuSuite(engine::Backend& backend, const BenchWorkload& workload,
                  const std::function<void(const BenchSuite&)>& use) {
    ThreadPool& pool = backend.pool();
    const ImageView image = workload.image.view();
    const std::size_t bytes = image.format.bytes();
    const Rect frame = Rect::of(image.format.size());
    Image output = Image::copyOf(image);

    BenchSuite suite;
    // memcpy bypasses the cache for long runs, which is faster on some machines and not on others.
    for (const std::size_t run : {bytes, cachedCopyBytes}) {
        const double seconds =
            quickestOf([&] { copyInParallel(output.view().data, image.data, bytes, pool, run); });
        suite.copyBandwidth =
            std::max(suite.copyBandwidth, 2 * static_cast<double>(bytes) / seconds);
    }
    const auto add = [&](std::string name, std::uint64_t moved, std::function<void()> work) {
        suite.cases.push_back(
            {.name = std::move(name), .run = [&backend, moved, work = std::move(work)] {
                 const CpuStage stage(backend.timeline(), "", moved);
                 work();
             }});
    };
    const auto bytesIn = [&](const SpanMask& mask) {
        return mask.count() * image.format.pixelBytes();
    };

    for (const auto& filter : workload.filters) {
        for (const FilterPlan& plan : filter.second) {
            add(fmt::format("filter {}", filter.first), bytes + plan.output.bytes(), [&] {
                plan.cpu(image, {plan.output, output.view().data, plan.output.rowBytes()}, pool);
            });
        }
    }
    add("sum reduce", bytes, [&] { cpu::measure(image, Detail::SumOnly, pool); });
    add("statistics", bytes, [&] { cpu::measure(image, Detail::Full, pool); });
    add("mask star", 0, [&] { rasterize(workload.star, frame); });
    add("mask outline", 0, [&] { rasterize(workload.outline, frame); });

    const SpanMask star = rasterize(workload.star, frame);
    const SpanMask whole = rasterize(workload.whole, frame);
    const SpanMask square = rasterize(boxRegion(workload.square), frame);
    add("statistics in star", bytesIn(star), [&] { cpu::measure(image, {&star, 1}, pool); });
    const auto addFill = [&](std::string name, const SpanMask& mask) {
        add(std::move(name), bytesIn(mask), [&] { cpu::fill(output.view(), mask, {}, pool); });
    };
    addFill("fill star", star);
    addFill("fill whole frame", whole);
    addFill(fmt::format("fill {}x{}", workload.square.width, workload.square.height), square);

    if (const std::size_t frames = bytes / BenchWorkload::smallFrame.bytes()) {
        add("batch of 64x64 frames", frames * BenchWorkload::smallFrame.bytes(),
            [&, frames] { sumSmallFrames(image, frames, pool); });
    }
    use(suite);
}

} // namespace txs::cli
