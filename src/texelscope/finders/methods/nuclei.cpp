#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "core/components.hpp"
#include "finders/definition.hpp"
#include "finders/nuclei/clumps.hpp"
#include "finders/nuclei/fields.hpp"
#include "finders/watershed.hpp"

// The background is taken off, and each pixel is set against the brightness of the nuclei around
// it. What is bright is cut into too many pieces, which are joined again where they look like one
// nucleus. Every length follows from the frame's usual nucleus, and every level from its brightness
// or its noise.

namespace txs::finders {
namespace {

// Brightness, in deviations of the noise. The tail of noise alone stays under the first.
constexpr double leastClarity = 6.3;
constexpr double enoughClarity = 10;

/// With the least blur that lifts the nuclei well out of the noise.
Signal clearestSignal(const Plane& samples) {
    const auto clarity = [](const Signal& signal) {
        return signal.light.brightness > 0 ? signal.light.brightness / signal.light.noise : 0;
    };
    Signal best = Signal::of(samples, 0.6);
    for (const double sigma : {1.3, 2.0, 3.0}) {
        if (clarity(best) >= enoughClarity) {
            break;
        }
        Signal next = Signal::of(samples, sigma);
        if (clarity(next) < clarity(best) && clarity(best) > leastClarity) {
            break;
        }
        best = std::move(next);
    }
    return best;
}

/// Where the weights of some figures balance. There is at least one.
double weightedMedian(std::vector<std::pair<double, double>> figuresAndWeights) {
    std::ranges::sort(figuresAndWeights);
    double rest = 0;
    for (const auto& [figure, weight] : figuresAndWeights) {
        rest += weight / 2;
    }
    return std::ranges::find_if(
               figuresAndWeights,
               [&](const std::pair<double, double>& each) { return (rest -= each.second) <= 0; })
        ->first;
}

/// That of the nucleus which holds the middle pixel, so that specks weigh little. There is one.
double medianByArea(const std::vector<UsualSize>& sizes, double UsualSize::*figure) {
    std::vector<std::pair<double, double>> weighted(sizes.size());
    std::ranges::transform(sizes, weighted.begin(), [&](const UsualSize& size) {
        return std::pair(size.*figure, size.area);
    });
    return weightedMedian(std::move(weighted));
}

/// From a rough parting of some of the clumps. Zeros if there is only noise.
UsualSize usualSizeOf(const Signal& signal) {
    if (signal.light.brightness <= leastClarity * signal.light.noise) {
        return {};
    }
    const Size frame = signal.plane.size();
    const SpanMask bright =
        signal.plane.threshold(std::max(signal.light.floor, 0.5 * signal.light.brightness));
    const std::vector<SpanMask> clumps = connectedSets(withHolesFilled(bright, 30));
    std::vector<UsualSize> sizes;
    Watershed watershed;
    double total = 0;
    constexpr std::size_t turns = 5;
    for (std::size_t turn = 0; turn < turns && (sizes.size() < 20 || total < 10'000); ++turn) {
        for (std::size_t at = turn; at < clumps.size(); at += turns) {
            for (const Basin& basin :
                 watershed.ofDistance(clumps[at], frame, [](float peak, float pass) {
                     return pass < 0.85F * peak - 0.3F;
                 })) {
                const auto area = static_cast<double>(basin.pixels.count());
                sizes.push_back({std::min<double>(basin.peak, std::sqrt(area)), area});
                total += area;
            }
        }
    }
    if (sizes.empty()) {
        return {};
    }
    // Nuclei that have not been parted here add more to the area than to the radius.
    const double radius = medianByArea(sizes, &UsualSize::radius);
    return {radius, std::min(medianByArea(sizes, &UsualSize::area), 4 * radius * radius)};
}

/// From the nuclei that the clumps hold, if theirs is near the `rough` area.
double usualAreaIn(const std::vector<Clump>& clumps, double rough) {
    std::vector<UsualSize> sizes;
    for (const Clump& clump : clumps) {
        for (const Clump::Group& group : clump.groups(rough)) {
            sizes.push_back({0, group.sums.area});
        }
    }
    return sizes.empty() ? rough : medianByArea(sizes, &UsualSize::area);
}

/// Only a sliver of a nucleus that lies outside the frame.
bool grazesFrame(const SpanMask& nucleus, Size frame, double radius) {
    const Rect box = nucleus.bounds();
    return ((box.x == 0 || box.right() == frame.width) && box.width <= radius / 4) ||
           ((box.y == 0 || box.bottom() == frame.height) && box.height <= radius / 4);
}

/// One hot pixel, blurred, covers less.
double pointArea(const Light& light) {
    return std::max(10.0, 12 * light.sigma * light.sigma);
}

/// All that is taken from a whole field. With these, a nucleus follows from the pixels near it.
struct Traits {
    Light light{};
    UsualSize rough{};
    /// Of the usual nucleus, once the clumps have been parted.
    double area = 0;
};

std::vector<SpanMask> nucleiOf(const Clump& clump, const Traits& traits, Size frame) {
    const double leastArea = std::max(pointArea(traits.light), 0.02 * traits.area);
    std::vector<SpanMask> nuclei;
    for (const Clump::Group& group : clump.groups(traits.area)) {
        const double area = group.sums.area;
        const double mean = group.sums.light / area;
        const bool speck = mean > 5 * traits.light.brightness && area < traits.area / 3;
        if (area < leastArea || mean < leastClarity * traits.light.noise || speck) {
            continue;
        }
        if (SpanMask pixels = clump.pixelsOf(group);
            !grazesFrame(pixels, frame, traits.rough.radius)) {
            nuclei.push_back(std::move(pixels));
        }
    }
    return nuclei;
}

struct Study {
    Traits traits{};
    std::vector<SpanMask> nuclei{};
};

/// Of bright samples in memory.
Study studyOf(const Plane& field) {
    const Plane samples =
        field.held()->gaps.spans.empty() ? field : withGapsAt(groundValueOf(field), field);
    Signal signal = clearestSignal(samples);
    UsualSize usual = usualSizeOf(signal);
    // The background cannot follow the top of a dome of light, which is left wide and faint.
    const bool dome = usual.radius > 24 && signal.light.brightness < signal.light.unevenness / 10;
    const double leastFloor = dome ? 2 * signal.light.brightness : 0;
    if (dome) {
        signal = Signal::of(samples, signal.light.sigma, leastFloor);
        usual = signal.light.brightness > 1.5 * leastFloor ? usualSizeOf(signal) : UsualSize();
    }
    if (usual.area < pointArea(signal.light)) {
        return {};
    }
    if (const double sigma = std::min(usual.radius / 16, 20.0); sigma > 1.5 * signal.light.sigma) {
        signal = Signal::of(samples, sigma, leastFloor);
    }
    Clumps uncut(signal, usual);
    std::vector<Clump> clumps(uncut.count());
    std::move(uncut).cutEach([&](std::size_t at, Clump clump) { clumps[at] = std::move(clump); });
    Study study{{signal.light, usual, usualAreaIn(clumps, usual.area)}};
    for (const Clump& clump : clumps) {
        std::ranges::move(nucleiOf(clump, study.traits, field.size()),
                          std::back_inserter(study.nuclei));
    }
    return study;
}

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
    Vote verdict;
    const auto settle = [&](const auto& figureOf) {
        auto& figure = figureOf(verdict);
        figure = static_cast<std::remove_reference_t<decltype(figure)>>(
            median(figureOf, [](const Vote& of) { return of.nuclei * of.fields; }));
    };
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
