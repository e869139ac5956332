#include "finders/nuclei/study.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

#include "core/components.hpp"
#include "finders/watershed.hpp"

namespace txs::finders {
namespace {

// Brightness, in deviations of the noise. The tail of noise alone stays under the first.
constexpr double leastClarity = 6.3;
constexpr double enoughClarity = 10;
// And as a multiple of what is faint in any picture of its kind.
constexpr double overFaint = 1.5;

/// With the least blur that lifts the nuclei well out of the noise.
Signal clearestSignal(const Plane& samples) {
    const auto clarity = [](const Signal& signal) {
        return signal.light.brightness > 0 ? signal.light.brightness / signal.light.noise : 0;
    };
    Signal best = Signal::of(samples, 0.6, samples.faint());
    for (const double sigma : {1.3, 2.0, 3.0}) {
        if (clarity(best) >= enoughClarity) {
            break;
        }
        Signal next = Signal::of(samples, sigma, samples.faint());
        if (clarity(next) < clarity(best) && clarity(best) > leastClarity) {
            break;
        }
        best = std::move(next);
    }
    return best;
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

bool isShred(const Clump::Sums& sums, double usualArea) {
    return sums.roundness() < 0.25 || sums.dent() > 0.2 * sums.area || sums.area < 0.15 * usualArea;
}

Study studyOf(const Signal& signal, const UsualSize& rough, double faint, bool inTissue) {
    Clumps uncut(signal, rough);
    std::vector<Clump> clumps(uncut.count());
    std::move(uncut).cutEach([&](std::size_t at, Clump clump) { clumps[at] = std::move(clump); });
    std::vector<std::pair<double, double>> areas;
    std::vector<std::pair<double, double>> dents;
    for (const Clump& clump : clumps) {
        for (const Clump::Group& group : clump.groups(rough.area)) {
            const double area = group.sums.area;
            areas.emplace_back(area, area);
            dents.emplace_back(group.sums.dent() / area, area);
        }
    }
    if (areas.empty()) {
        return {};
    }
    Study study{
        {signal.light, rough, weightedMedian(std::move(areas)), overFaint * faint, inTissue},
        {},
        weightedMedian(std::move(dents))};
    for (const Clump& clump : clumps) {
        std::ranges::move(nucleiOf(clump, study.traits, signal.plane.size()),
                          std::back_inserter(study.nuclei));
    }
    return study;
}

/// Where what stands out `overGlass` is wide and dim, with far brighter spots, those are the
/// nuclei. Their chromatin is blurred away, and the background is taken from close around them.
std::optional<Study> studyInTissue(const Plane& samples, const Signal& overGlass) {
    const SpanMask tissue = overGlass.plane.threshold(overGlass.light.floor);
    if (const Shades shades = Shades::of(overGlass.plane, tissue);
        shades.bright <= 2 * shades.dim) {
        return std::nullopt;
    }
    const double radius = usualSizeOf(Signal::inTissue(samples, tissue, 1.5, {.radius = 3})).radius;
    const Signal signal =
        Signal::inTissue(samples, tissue, std::clamp(radius / 3, 1.0, 20.0),
                         {.radius = std::clamp(static_cast<int>(std::lround(radius / 4)), 1, 64)});
    const UsualSize usual = usualSizeOf(signal);
    std::vector<UsualSize> stretches;
    for (const SpanMask& stretch : connectedSets(tissue)) {
        stretches.push_back({0, static_cast<double>(stretch.count())});
    }
    // Bright debris among separate nuclei has two shades too.
    if (usual.area < pointArea(signal.light) ||
        medianByArea(stretches, &UsualSize::area) < 30 * usual.area) {
        return std::nullopt;
    }
    return studyOf(signal, usual, samples.faint(), true);
}

} // namespace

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

std::vector<SpanMask> nucleiOf(const Clump& clump, const Traits& traits, Size frame) {
    const double leastArea = std::max(pointArea(traits.light), 0.02 * traits.area);
    const double leastMean = std::max(leastClarity * traits.light.noise, traits.leastMean);
    std::vector<SpanMask> nuclei;
    for (const Clump::Group& group : clump.groups(traits.area)) {
        const double area = group.sums.area;
        const double mean = group.sums.light / area;
        const bool speck = mean > 5 * traits.light.brightness && area < traits.area / 3;
        if (area < leastArea || mean < leastMean || speck ||
            (traits.inTissue && isShred(group.sums, traits.area))) {
            continue;
        }
        if (SpanMask pixels = clump.pixelsOf(group);
            !grazesFrame(pixels, frame, traits.rough.radius)) {
            nuclei.push_back(std::move(pixels));
        }
    }
    return nuclei;
}

Study studyOf(const Plane& field) {
    const Plane samples =
        field.held()->gaps.spans.empty() ? field : withGapsAt(groundValueOf(field), field);
    Signal signal = clearestSignal(samples);
    if (signal.light.brightness <= overFaint * samples.faint()) {
        return {};
    }
    UsualSize usual = usualSizeOf(signal);
    // The background cannot follow the top of a dome of light, which is left wide and faint.
    const bool dome = usual.radius > 24 && signal.light.brightness < signal.light.unevenness / 10;
    const double leastFloor = dome ? 2 * signal.light.brightness : samples.faint();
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
    Study study = studyOf(signal, usual, samples.faint(), false);
    // Nuclei mostly have under half of this, and the shreds of a tissue over twice as much.
    constexpr double raggedDent = 0.04;
    std::optional<Study> better =
        study.dent > raggedDent ? studyInTissue(samples, signal) : std::nullopt;
    return better ? std::move(*better) : std::move(study);
}

} // namespace txs::finders
