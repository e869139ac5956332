#include "viewer/background/host_stages.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "engine/picture/missing_samples.hpp"

namespace txs::viewer {
namespace {

/// A few hot pixels would squeeze the rest into one bar, so the last bar takes them in.
LevelBars barsOf(const engine::LevelHistogram& histogram) {
    constexpr std::size_t mostBars = 136;
    const std::vector<std::uint64_t>& counts = histogram.counts;
    if (counts.empty()) {
        return {};
    }
    const std::uint64_t spare =
        std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}) / 20000;
    std::size_t used = counts.size();
    for (std::uint64_t above = 0; used > 2 && above + counts[used - 1] <= spare; --used) {
        above += counts[used - 1];
    }
    const std::size_t each = (used + mostBars - 1) / mostBars;
    LevelBars bars{std::vector<std::uint64_t>((used + each - 1) / each)};
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        bars.counts[std::min(bin / each, bars.counts.size() - 1)] += counts[bin];
    }
    bars.range = {histogram.first,
                  histogram.first +
                      histogram.step * static_cast<double>(each * bars.counts.size())};
    bars.whole = histogram.step == 1;
    return bars;
}

Region allAsOne(const std::vector<Region>& objects) {
    std::vector<Span> spans;
    for (const Region& object : objects) {
        const std::vector<Span>& own = object.parts.front().bitmap->spans;
        spans.insert(spans.end(), own.begin(), own.end());
    }
    return {
        .parts = {{.bitmap = std::make_shared<SpanMask>(SpanMask::fromSpans(std::move(spans)))}}};
}

/// The area, and then the chosen ones. The count would say the same again.
measures::Columns objectColumns(const measures::Columns& chosen) {
    std::vector<std::string> names{"area"};
    for (const measures::Column& column : chosen.each()) {
        if (column.name != "area" && column.name != "count") {
            names.push_back(column.name);
        }
    }
    return measures::Columns(names);
}

LineProfile profileOf(ImageView pixels, const MissingSamples& missing, const Mark& line,
                      const PixelSize& pixel) {
    try {
        const Image marked = missing.empty() ? Image() : missing.asFloats(pixels);
        return {engine::profileAlong(marked.empty() ? pixels : marked.view(), line, pixel),
                pixel.unit};
    } catch (const Error& error) {
        return {.error = error.what()};
    }
}

} // namespace

std::optional<std::size_t> FoundObjects::at(int x, int y) const {
    const auto holds = [&](const Span& span) {
        return span.y == y && span.begin <= x && x < span.end;
    };
    // They are in the order of their first rows.
    for (std::size_t index = 0; index < bounds.size() && bounds[index].y <= y; ++index) {
        const Rect& box = bounds[index];
        if (y < box.y + box.height && x >= box.x && x < box.x + box.width &&
            std::ranges::any_of(regions[index].parts.front().bitmap->spans, holds)) {
            return index;
        }
    }
    return std::nullopt;
}

std::optional<std::size_t> ChosenObject::in(const Results& results) const {
    return results.objects && results.objects->found == among.lock() ? std::optional(index)
                                                                     : std::nullopt;
}

void HostStages::clear() {
    finder_.reset();
    searched_.reset();
    std::apply([](auto&... stages) { (stages.clear(), ...); },
               std::tie(found_, pixels_, figures_, line_));
}

FoundObjects HostStages::find(const Request& request, const Devices& devices) {
    const ObjectSpec& spec = *request.setup.objects;
    FoundObjects found{spec};
    try {
        found.channel = engine::channelOf(spec, request.frame->input());
        if (searched_ != request.frame || !finder_ || !finder_->suits(spec)) {
            finder_.reset();
            searched_ = request.frame;
            finder_.emplace(searched_->input(), spec, devices.host.pool());
        }
        found.bars = barsOf(finder_->histogram());
        found.level = finder_->level(spec);
        found.regions = finder_->find(spec);
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        found.error = error.what();
    }
    if (found.regions.empty()) {
        return found;
    }
    for (const Region& object : found.regions) {
        found.bounds.push_back(object.parts.front().bitmap->bounds());
    }
    const std::array all{allAsOne(found.regions)};
    const Size size = request.frame->image.format().size();
    const device::Mask shown = devices.screen.rasterize(all, size).each().front();
    found.mask = gl::Device::texturesOf(shown);
    found.pixels = &devices.worker == &devices.screen
                       ? shown
                       : devices.worker.rasterize(all, size).each().front();
    return found;
}

device::Mask HostStages::findObjects(const Request& request, const Devices& devices) {
    if (!request.setup.objects) {
        finder_.reset();
        searched_.reset();
        found_.clear();
        figures_.clear();
        return {};
    }
    found_.update({request.frame, *request.setup.objects},
                  [&] { return std::make_shared<const FoundObjects>(find(request, devices)); });
    return (*found_)->pixels;
}

const HostStages::Pixels& HostStages::pixelsOf(const Request& request, device::Device& worker,
                                               const Processed& processed) {
    pixels_.update(processed.revision, [&] {
        const Frame& frame = *request.frame;
        auto pixels = std::make_shared<Pixels>(Pixels{{}, request.frame, processed.frame});
        const bool untouched = processed.plan.steps.empty() && !processed.plan.fill;
        pixels->view =
            untouched ? frame.image.view() : worker.pixels(processed.frame, pixels->scratch);
        if (frame.info().marksMissing) {
            std::vector<Region> regions = document::regionsOf(request.items);
            if (*found_) {
                regions.insert(regions.end(), (*found_)->regions.begin(), (*found_)->regions.end());
            }
            pixels->missing = engine::missingAfter(processed.plan, regions, frame.info(),
                                                   frame.image.view(), frame.missing);
        }
        return pixels;
    });
    return **pixels_;
}

void HostStages::measure(const Request& request, const Devices& devices, const Processed& processed,
                         Results& results) {
    const PixelSize& pixel = results.place.pixel;
    if (*found_) {
        figures_.update({found_.revision(), processed.revision, request.columns, pixel}, [&] {
            ObjectFigures figures{*found_, objectColumns(request.columns)};
            if (const std::vector<Region>& objects = figures.found->regions; !objects.empty()) {
                const Pixels& pixels = pixelsOf(request, devices.worker, processed);
                device::Device& host = devices.host;
                const device::Frame frame = host.import(pixels.view);
                const device::Masks masks = host.rasterize(objects, frame.format().size());
                figures.findings = measures::measure(host, frame, &masks, figures.columns).get();
                if (!pixels.missing.empty()) {
                    figures.findings =
                        engine::withoutMissing(std::move(figures.findings), host, frame, objects,
                                               figures.columns, pixels.missing);
                }
            }
            figures.findings.place = results.place;
            return std::make_shared<const ObjectFigures>(std::move(figures));
        });
    }
    results.objects = *figures_;

    if (request.line) {
        line_.update({processed.revision, *request.line, pixel}, [&] {
            const Pixels& pixels = pixelsOf(request, devices.worker, processed);
            return std::make_shared<const LineProfile>(
                profileOf(pixels.view, pixels.missing, *request.line, pixel));
        });
    }
    results.line = request.line ? *line_ : nullptr;
    if (!request.line && !*found_) {
        pixels_.clear();
    }
}

} // namespace txs::viewer
