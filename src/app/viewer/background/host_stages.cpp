#include "viewer/background/host_stages.hpp"

#include "core/error.hpp"
#include "viewer/background/scores.hpp"

namespace txs::viewer {
namespace {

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

measures::Columns objectColumns(const Request& request) {
    const document::Setup& setup = request.setup;
    const measures::Columns& chosen = request.columns;
    measures::Columns columns;
    if (setup.objects &&
        (setup.perRegion || setup.within || (!setup.anywhere && !request.items.empty()))) {
        columns = columns.with(setup.perRegion ? "objects" : "parent");
    }
    columns = columns.with("area");
    for (const measures::Column& column : chosen.each()) {
        columns = column.name == "count" ? columns : columns.with(column.name);
    }
    return columns;
}

std::optional<std::size_t> ChosenObject::in(const Results& results) const {
    return results.objects && results.objects->found == among.lock() ? std::optional(index)
                                                                     : std::nullopt;
}

void HostStages::clear() {
    objects.clear();
    std::apply([](auto&... stages) { (stages.clear(), ...); },
               std::tie(onHost_, figures_, line_, score_));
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
    const std::shared_ptr<const FoundObjects>& found = objects.latest();
    if (found) {
        figures_.update({objects.revision(), revision, request.columns}, [&] {
            ObjectFigures figures{found, objectColumns(request)};
            figures.findings.place = processed.place;
            if (!found->regions.empty()) {
                const engine::PlacedRegions placed =
                    engine::place(devices.host, found->regions, found, processed.ground());
                figures.findings =
                    engine::figuresOf(devices.host, onHost(), &placed, figures.columns).get();
            }
            return share(std::move(figures));
        });
    } else {
        figures_.clear();
    }
    results.objects = *figures_;
    results.prepared = objects.preparedPicture(request, devices);

    if (request.line) {
        line_.update({revision, *request.line}, [&] {
            return share(
                profileOf(devices.host, onHost(), processed.ground().follow(*request.line)));
        });
    }
    results.line = request.line ? *line_ : nullptr;
    score_.update({request.frame, request.scored}, [&] {
        return request.scored ? share(scoreFrame(*request.scored, *request.frame, devices.host,
                                                 *devices.screen))
                              : nullptr;
    });
    results.score = *score_;
    if (!request.line && !found) {
        onHost_.clear();
    }
}

} // namespace txs::viewer
