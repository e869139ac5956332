#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "finders/definition.hpp"
#include "finders/nuclei/fields.hpp"
#include "finders/nuclei/study.hpp"

// The background is taken off, and each pixel is set against the brightness of the nuclei around
// it. What is bright is cut into too many pieces, which are joined again where they look like one
// nucleus. Every length follows from the frame's usual nucleus, and every level from its brightness
// or its noise.

namespace txs::finders {
namespace {

/// What one field of a large frame says.
struct Vote : Traits {
    float ground = 0;
    double nuclei = 0;
    double fields = 0;
};

/// Each figure is that of the middle nucleus. Nothing if no field has any.
std::optional<Vote> verdictOf(std::vector<Vote> votes) {
    if (votes.empty()) {
        return std::nullopt;
    }
    const auto median = [&](const auto& figureOf, const auto& weightOf) {
        std::vector<std::pair<double, double>> weighted(votes.size());
        std::ranges::transform(votes, weighted.begin(), [&](const Vote& vote) {
            return std::pair<double, double>(figureOf(vote), weightOf(vote));
        });
        return weightedMedian(std::move(weighted));
    };
    // The faint patterns of blank glass may pass for nuclei, and stand for most of the fields.
    const double brightness =
        median([](const Vote& of) { return of.light.brightness; },
               [](const Vote& of) { return of.nuclei * of.light.brightness; });
    std::erase_if(votes, [&](const Vote& vote) { return vote.light.brightness < brightness / 4; });
    Vote verdict = votes.front();
    const auto settle = [&](const auto& figureOf) {
        auto& figure = figureOf(verdict);
        figure = static_cast<std::remove_reference_t<decltype(figure)>>(
            median(figureOf, [](const Vote& of) { return of.nuclei * of.fields; }));
    };
    settle([](auto& of) -> auto& { return of.inTissue; });
    std::erase_if(votes, [&](const Vote& vote) { return vote.inTissue != verdict.inTissue; });
    for (const auto figure : {&Light::sigma, &Light::noise, &Light::floor, &Light::brightness}) {
        settle([&](auto& of) -> auto& { return of.light.*figure; });
    }
    settle([](auto& of) -> auto& { return of.light.levelling.radius; });
    settle([](auto& of) -> auto& { return of.light.levelling.domeRounds; });
    settle([](auto& of) -> auto& { return of.light.middle; });
    settle([](auto& of) -> auto& { return of.rough.radius; });
    settle([](auto& of) -> auto& { return of.rough.area; });
    settle([](auto& of) -> auto& { return of.area; });
    settle([](auto& of) -> auto& { return of.ground; });
    return verdict;
}

std::vector<SpanMask> nucleiOfLargeFrame(const Plane& samples) {
    std::vector<Vote> votes;
    for (const Field& field : fieldsToStudy(samples)) {
        const Plane own = samples.part(field.area);
        if (const Study study = studyOf(own); !study.nuclei.empty()) {
            votes.push_back({study.traits, groundValueOf(own),
                             static_cast<double>(study.nuclei.size()), field.weight});
        }
    }
    const std::optional<Vote> verdict = verdictOf(std::move(votes));
    if (!verdict) {
        return {};
    }
    const Signal signal = Signal::under(verdict->light, withGapsAt(verdict->ground, samples));
    Clumps clumps(signal, verdict->rough);
    std::vector<std::vector<SpanMask>> ofEach(clumps.count());
    std::move(clumps).cutEach([&](std::size_t at, const Clump& clump) {
        ofEach[at] = nucleiOf(clump, *verdict, samples.size());
    });
    std::vector<SpanMask> nuclei;
    for (std::vector<SpanMask>& some : ofEach) {
        std::ranges::move(some, std::back_inserter(nuclei));
    }
    return nuclei;
}

std::vector<SpanMask> findNuclei(Plane& plane, const Settings& settings) {
    const bool dark = settings.flag("dark");
    const Size frame = plane.size();
    if (isOneField(frame)) {
        return studyOf(brightSamples(plane.part(Rect::of(frame)), dark)).nuclei;
    }
    const SpanMask* inside = plane.inside();
    return nucleiOfLargeFrame(brightSamples(plane, dark)
                                  .within(inside != nullptr
                                              ? std::optional(surroundingsOf(*inside, frame))
                                              : std::nullopt));
}

} // namespace

Definition nucleiFinder() {
    return {.name = "nuclei",
            .summary = "Bright, roundish and perhaps touching, with no settings",
            .objects = findNuclei};
}

} // namespace txs::finders
