#include <texelscope/cpu.hpp>

#include <algorithm>
#include <array>

#include "convert.hpp"
#include "core/rasterize.hpp"
#include "cpu/measure.hpp"
#include "cpu/paint.hpp"
#include "filters/catalogue.hpp"

namespace texelscope {

using namespace txs::api;

struct CpuMask::State {
    struct Spans {
        std::vector<txs::SpanMask> regions;
        txs::SpanMask united;
    };

    txs::Size size;
    Spans topFirst;

    /// Flipping the spans is far less work than flipping the pixels.
    const Spans& forImage(const Format& format, Spans& storage) const {
        checkMaskSize(size, {format.width, format.height});
        if (format.rows == RowOrder::TopFirst) {
            return topFirst;
        }
        const auto flipped = [&](std::vector<txs::Span> spans) {
            for (txs::Span& span : spans) {
                span.y = size.height - 1 - span.y;
            }
            return txs::SpanMask::fromSpans(std::move(spans));
        };
        for (const txs::SpanMask& region : topFirst.regions) {
            storage.regions.push_back(flipped(region.spans));
        }
        storage.united = flipped(topFirst.united.spans);
        return storage;
    }
};

struct Cpu::State {
    explicit State(const CpuOptions& options)
        : pool(std::max(0, options.threads)), timeline(options.timings ? &stages : nullptr) {}

    /// A chain's result, and the order in which it is stored.
    struct Filtered {
        txs::ImageView pixels;
        txs::Reorder order;
    };

    /// The result lies in `scratch`.
    Filtered filter(const ImageView& source, const FilterChain& chain) {
        Filtered result{toEngine(source), orderOf(source.format.channels, source.format.rows)};
        const std::vector<txs::FilterPlan> plans =
            txs::filters::plan(toEngine(chain), result.pixels.format);
        const bool symmetric = std::all_of(plans.begin(), plans.end(), [](const auto& plan) {
            return txs::filters::find(plan.name).symmetric;
        });
        if (plans.empty() || (result.order.any() && !symmetric)) {
            result = reordered(result, {});
        }
        for (const txs::FilterPlan& plan : plans) {
            const txs::MutableImageView output = nextScratch(plan.output);
            txs::filters::runOnCpu(plan, result.pixels, output, pool, timeline);
            result.pixels = output;
        }
        return result;
    }

    Filtered reordered(const Filtered& from, txs::Reorder to) {
        const txs::MutableImageView copy = nextScratch(from.pixels.format);
        txs::copyReordered(from.pixels, copy, from.order.then(to));
        return {copy, to};
    }

    txs::MutableImageView nextScratch(const txs::ImageFormat& format) {
        std::swap(scratch[0], scratch[1]);
        scratch[0].reset(format);
        return scratch[0].view();
    }

    txs::Statistics measure(const ImageView& image, txs::Detail detail) {
        const txs::CpuStage stage(timeline, "reduce");
        return txs::cpu::measure(toEngine(image), detail, pool);
    }

    txs::ThreadPool pool;
    txs::Timeline stages;
    txs::Timeline* timeline;
    std::array<txs::Image, 2> scratch;
};

Cpu::Cpu(const CpuOptions& options) : state_(std::make_shared<State>(options)) {}

CpuMask Cpu::rasterize(const std::vector<Region>& regions, int width, int height) {
    return translatingErrors([&] {
        const txs::CpuStage stage(state_->timeline, "mask");
        auto mask = std::make_shared<CpuMask::State>();
        mask->size = toEngine(Format{width, height}).size();
        for (const txs::Region& region : toEngine(regions)) {
            mask->topFirst.regions.push_back(txs::rasterize(region, txs::Rect::of(mask->size)));
        }
        mask->topFirst.united = txs::unite(mask->topFirst.regions);
        return CpuMask(std::move(mask));
    });
}

void Cpu::fill(MutableImageView image, const CpuMask& mask, const std::vector<double>& values,
               Side side) {
    translatingErrors([&] {
        const txs::CpuStage stage(state_->timeline, "fill");
        CpuMask::State::Spans storage;
        txs::cpu::fill(toEngine(image), mask.state_->forImage(image.format, storage).united,
                       {values, side == Side::Outside}, state_->pool);
    });
}

Image Cpu::filter(ImageView source, const FilterChain& chain) {
    return translatingErrors([&] {
        const txs::Reorder order = orderOf(source.format.channels, source.format.rows);
        const State::Filtered result = state_->filter(source, chain);
        Image image(toInstalled(result.pixels.format, order));
        txs::copyReordered(result.pixels, toEngine(image.view()), result.order.then(order));
        return image;
    });
}

void Cpu::filter(ImageView source, const FilterChain& chain, MutableImageView target) {
    translatingErrors([&] {
        const txs::MutableImageView into = toEngine(target);
        const State::Filtered result = state_->filter(source, chain);
        checkTarget(result.pixels.format, into.format);
        txs::copyReordered(result.pixels, into,
                           result.order.then(orderOf(target.format.channels, target.format.rows)));
    });
}

void Cpu::filterInside(MutableImageView image, const FilterChain& chain, const CpuMask& mask) {
    translatingErrors([&] {
        CpuMask::State::Spans storage;
        const txs::SpanMask& inside = mask.state_->forImage(image.format, storage).united;
        const txs::Reorder order = orderOf(image.format.channels, image.format.rows);
        State::Filtered result = state_->filter(image, chain);
        if (result.order.then(order).any()) {
            result = state_->reordered(result, order);
        }
        const txs::CpuStage stage(state_->timeline, "fill with the filtered image");
        txs::cpu::replaceInside(toEngine(image), result.pixels, inside, state_->pool);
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
        CpuMask::State::Spans storage;
        return toInstalled(txs::cpu::measure(
            toEngine(image), mask.state_->forImage(image.format, storage).regions, state_->pool));
    });
}

std::vector<StageTiming> Cpu::takeTimings() {
    return toInstalled(state_->stages.takeEvents());
}

} // namespace texelscope
