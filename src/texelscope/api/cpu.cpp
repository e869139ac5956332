#include <texelscope/cpu.hpp>

#include <algorithm>
#include <mutex>

#include "convert.hpp"
#include "core/rasterize.hpp"
#include "cpu/measure.hpp"
#include "cpu/paint.hpp"
#include "cpu_filterer.hpp"

namespace texelscope {

using namespace txs::api;

class CpuMask::State {
public:
    struct Spans {
        std::vector<txs::SpanMask> regions;
        txs::SpanMask united;
    };

    State(txs::Size size, std::vector<txs::SpanMask> regions)
        : size_(size), topFirst_{std::move(regions), {}} {
        topFirst_.united = txs::unite(topFirst_.regions);
    }

    /// Flipping the spans, once, is far less work than flipping the pixels.
    const Spans& forImage(const Format& format) const {
        checkMaskSize(size_, {format.width, format.height});
        if (format.rows == RowOrder::TopFirst) {
            return topFirst_;
        }
        std::call_once(flipping_, [this] {
            Spans spans{{}, topFirst_.united.flipped(size_.height)};
            for (const txs::SpanMask& region : topFirst_.regions) {
                spans.regions.push_back(region.flipped(size_.height));
            }
            bottomFirst_ = std::move(spans);
        });
        return bottomFirst_;
    }

private:
    txs::Size size_;
    Spans topFirst_;
    mutable std::once_flag flipping_;
    mutable Spans bottomFirst_;
};

struct Cpu::State {
    explicit State(const CpuOptions& options)
        : pool(std::max(0, options.threads)), timeline(options.timings ? &stages : nullptr) {}

    txs::Statistics measure(const ImageView& image, txs::Detail detail) {
        const txs::CpuStage stage(timeline, "reduce");
        return txs::cpu::measure(toEngine(image), detail, pool);
    }

    txs::ThreadPool pool;
    txs::Timeline stages;
    txs::Timeline* timeline;
    CpuFilterer filterer{pool, timeline};
};

Cpu::Cpu(const CpuOptions& options) : state_(std::make_shared<State>(options)) {}

CpuMask Cpu::rasterize(const std::vector<Region>& regions, int width, int height) {
    return translatingErrors([&] {
        const txs::CpuStage stage(state_->timeline, "mask");
        const txs::Size size = toEngine(Format{width, height}).size();
        std::vector<txs::SpanMask> masks;
        for (const txs::Region& region : toEngine(regions)) {
            masks.push_back(txs::rasterize(region, txs::Rect::of(size)));
        }
        return CpuMask(std::make_shared<CpuMask::State>(size, std::move(masks)));
    });
}

CpuMask Cpu::maskFrom(ImageView image) {
    return translatingErrors([&] {
        const txs::CpuStage stage(state_->timeline, "mask from an image");
        const txs::ImageView pixels = toEngine(image);
        txs::SpanMask inside = txs::SpanMask::fromImage(pixels);
        if (orderOf(image.format).flipRows) {
            inside = inside.flipped(pixels.format.height);
        }
        return CpuMask(
            std::make_shared<CpuMask::State>(pixels.format.size(), std::vector{std::move(inside)}));
    });
}

void Cpu::fill(MutableImageView image, const CpuMask& mask, const std::vector<double>& values,
               Side side) {
    translatingErrors([&] {
        const txs::CpuStage stage(state_->timeline, "fill");
        txs::cpu::fill(toEngine(image), mask.state_->forImage(image.format).united,
                       {values, side == Side::Outside}, state_->pool);
    });
}

Image Cpu::filter(ImageView source, const FilterChain& chain) {
    return translatingErrors([&] {
        const FilterJob job(toEngine(source), orderOf(source.format), toEngine(chain));
        Image image(toInstalled(job.output(), job.order));
        state_->filterer.write(job, toEngine(image.view()), job.order);
        return image;
    });
}

void Cpu::filter(ImageView source, const FilterChain& chain, MutableImageView target) {
    translatingErrors([&] {
        const FilterJob job(toEngine(source), orderOf(source.format), toEngine(chain));
        const txs::MutableImageView into = toEngine(target);
        checkTarget(job.output(), into.format);
        state_->filterer.write(job, into, orderOf(target.format));
    });
}

void Cpu::filterInside(MutableImageView image, const FilterChain& chain, const CpuMask& mask) {
    translatingErrors([&] {
        const txs::MutableImageView pixels = toEngine(image);
        state_->filterer.writeInside({pixels, orderOf(image.format), toEngine(chain)}, pixels,
                                     mask.state_->forImage(image.format).united);
    });
}

Sums Cpu::sum(ImageView image) {
    return translatingErrors([&] { return toSums(state_->measure(image, txs::Detail::SumOnly)); });
}

Statistics Cpu::measure(ImageView image) {
    return translatingErrors(
        [&] { return toInstalled(state_->measure(image, txs::Detail::Full)); });
}

std::vector<Statistics> Cpu::measure(ImageView image, const CpuMask& mask) {
    return translatingErrors([&] {
        const txs::CpuStage stage(state_->timeline, "reduce regions");
        return toInstalled(txs::cpu::measure(
            toEngine(image), mask.state_->forImage(image.format).regions, state_->pool));
    });
}

std::vector<StageTiming> Cpu::takeTimings() {
    return toInstalled(state_->stages.takeEvents());
}

} // namespace texelscope
