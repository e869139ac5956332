#include "viewer/background/host_stages.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "document/numbering.hpp"

namespace txs::viewer {
namespace {

/// A few hot pixels would squeeze the rest into one bar, so the last bar takes them in.
LevelBars barsOf(const finders::LevelHistogram& histogram) {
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

LineProfile profileOf(device::Device& host, const engine::Processed& picture, const Mark& line) {
    try {
        const device::Frame samples =
            engine::withNanForMissing(host, engine::calibrated(host, picture).value_or(picture));
        Image scratch;
        return {engine::profileAlong(host.pixels(samples, scratch), line, picture.place.pixel),
                picture.place.pixel.unit};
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
    prepared_.reset();
    searched_.reset();
    std::apply([](auto&... stages) { (stages.clear(), ...); },
               std::tie(found_, onHost_, figures_, line_));
}

FoundObjects HostStages::find(const Request& request, const RegionRecipe& recipe,
                              const Devices& devices) {
    const ObjectSpec& spec = *recipe.objects;
    FoundObjects found{spec};
    try {
        if (searched_ != request.frame || preparedBy_ != recipe.prepare || !prepared_) {
            finder_.reset();
            prepared_.reset();
            searched_ = request.frame;
            preparedBy_ = recipe.prepare;
            prepared_ = engine::prepared(*searched_, preparedBy_, devices.host);
        }
        found.channel = engine::channelOf(spec, *prepared_);
        const std::vector<Region> given = document::regionsOf(request.items);
        engine::Parents parents = engine::parentsOf(*searched_, given, recipe, devices.host);
        if (!finder_ || !finder_->suits(spec) || finder_->inside() != parents.inside) {
            finder_.emplace(*prepared_, spec, devices.host, parents.inside);
        }
        found.bars = barsOf(finder_->histogram());
        found.level = finder_->level(spec).value_or(0);
        std::vector<Region> objects = finder_->find(spec);
        engine::settleObjects(objects, parents, given, recipe, *searched_, devices.host);
        engine::Notices unsaid({});
        engine::keepMeeting(objects, recipe, searched_->withPixelSize(request.setup.pixelSize),
                            devices.host, unsaid);
        found.regions = std::move(objects);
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
    found.all = share(allAsOne(found.regions));
    const std::span all(found.all.get(), 1);
    const Size size = request.frame->image.format().size();
    const device::Mask shown = devices.screen.rasterize(all, size).each().front();
    found.mask = gl::Device::texturesOf(shown);
    found.pixels = &devices.worker == &devices.screen
                       ? shown
                       : devices.worker.rasterize(all, size).each().front();
    return found;
}

const FoundObjects* HostStages::findObjects(const Request& request, const Devices& devices) {
    if (!request.setup.objects) {
        finder_.reset();
        prepared_.reset();
        searched_.reset();
        found_.clear();
        figures_.clear();
        return nullptr;
    }
    document::Setup setup = request.setup;
    setup.anywhere = setup.anywhere || request.items.empty();
    const bool inRegions = !setup.anywhere || setup.perRegion;
    found_.update(
        {request.frame, setup, inRegions ? request.items : std::vector<document::Item>(),
         document::highestNumber(request.items)},
        [&] { return std::make_shared<const FoundObjects>(find(request, setup, devices)); });
    return (*found_).get();
}

void HostStages::measure(const Request& request, const Devices& devices,
                         const engine::Processed& processed, std::uint64_t revision,
                         Results& results) {
    const auto onHost = [&]() -> const engine::Processed& {
        onHost_.update(revision, [&] {
            const Recipe& recipe = request.recipe;
            engine::Processed copy = processed;
            copy.frame = recipe.chain.empty() && !recipe.fill && results.chainError.empty()
                             ? devices.host.import(request.frame->pixels, request.frame)
                             : device::transfer(devices.worker, processed.frame, devices.host);
            return copy;
        });
        return *onHost_;
    };
    if (*found_) {
        figures_.update({found_.revision(), revision, request.columns}, [&] {
            ObjectFigures figures{*found_, objectColumns(request.columns)};
            figures.findings.place = processed.place;
            if (const std::vector<Region>& objects = figures.found->regions; !objects.empty()) {
                const engine::PlacedRegions placed =
                    engine::place(devices.host, objects, *found_, processed.ground());
                figures.findings =
                    engine::figuresOf(devices.host, onHost(), &placed, figures.columns).get();
            }
            return share(std::move(figures));
        });
    }
    results.objects = *figures_;

    if (request.line) {
        line_.update({revision, *request.line}, [&] {
            return share(
                profileOf(devices.host, onHost(), processed.ground().follow(*request.line)));
        });
    }
    results.line = request.line ? *line_ : nullptr;
    if (!request.line && !*found_) {
        onHost_.clear();
    }
}

} // namespace txs::viewer
