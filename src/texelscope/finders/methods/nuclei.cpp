#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/components.hpp"
#include "core/span_algebra.hpp"
#include "finders/definition.hpp"
#include "finders/nuclei/grid.hpp"
#include "finders/nuclei/seams.hpp"
#include "finders/nuclei/signal.hpp"
#include "finders/watershed.hpp"

// The background is taken off, and each pixel is set against the brightness of the nuclei around
// it. What is bright is cut into too many pieces, which are joined again where they look like one
// nucleus. Every length follows from the frame's usual nucleus, and every level from its brightness
// or its noise.

namespace txs::finders {
namespace {

// Shares of the brightness around a pixel.
constexpr double edgeShare = 0.52;
constexpr double coreShare = 0.8;
// Brightness, in deviations of the noise. The tail of noise alone stays under the first.
constexpr double leastClarity = 6.3;
constexpr double enoughClarity = 10;

/// With the least blur that lifts the nuclei well out of the noise.
Signal clearestSignal(const Plane& samples) {
    const auto clarity = [](const Signal& signal) {
        return signal.brightness > 0 ? signal.brightness / signal.noise : 0;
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

/// Holes are filled, unless they are so large as to be the ground between nuclei.
SpanMask withSmallHolesFilled(const SpanMask& mask, Size frame, double largest) {
    const SpanMask others = mask.complement(frame);
    const Components sets = connectedComponents(others, Joined::BySides);
    std::vector<double> areas(sets.count);
    for (std::size_t at = 0; at < others.spans.size(); ++at) {
        const Span& span = others.spans[at];
        areas[sets.labels[at]] += touchesBorder(span, frame) ? largest + 1 : span.end - span.begin;
    }
    SpanMask ground;
    for (std::size_t at = 0; at < others.spans.size(); ++at) {
        if (areas[sets.labels[at]] > largest) {
            ground.spans.push_back(others.spans[at]);
        }
    }
    return ground.complement(frame);
}

struct UsualSize {
    /// Of the largest disc in it.
    double radius = 0;
    double area = 0;
};

/// That of the nucleus which holds the middle pixel, so that specks weigh little. There is one.
double medianByArea(std::vector<UsualSize>& sizes, double UsualSize::*figure) {
    std::ranges::sort(sizes, {}, figure);
    double rest = 0;
    for (const UsualSize& size : sizes) {
        rest += size.area / 2;
    }
    return *std::ranges::find_if(sizes, [&](const UsualSize& size) {
        return (rest -= size.area) <= 0;
    }).*figure;
}

/// From a rough parting of some of the clumps. Zeros if there is only noise.
UsualSize usualSizeOf(const Signal& signal) {
    if (signal.brightness <= leastClarity * signal.noise) {
        return {};
    }
    const Size frame = signal.plane.size();
    const SpanMask bright = signal.plane.threshold(std::max(signal.floor, 0.5 * signal.brightness));
    const std::vector<SpanMask> clumps = connectedSets(withSmallHolesFilled(bright, frame, 30));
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

/// For each place, the mean around it of the mask's pixels that are brighter than an edge would be
/// under an `earlier` estimate.
Grid brightnessAround(const Signal& signal, const SpanMask& mask, double radius,
                      const Grid* earlier = nullptr) {
    const int cell = std::max(static_cast<int>(radius / 3), 2);
    Grid sums(signal.plane.size(), cell, 0);
    Grid counts(signal.plane.size(), cell, 0);
    // A speck must not dim its neighbours.
    const auto most = static_cast<float>(4 * signal.brightness);
    for (const Span& span : mask.spans) {
        const float* samples = signal.plane.pixels().row<float>(span.y);
        const int row = span.y / cell;
        for (int x = span.begin, column = x / cell; x < span.end; ++column) {
            const float edge =
                earlier != nullptr ? static_cast<float>(edgeShare) * earlier->row(row)[column] : 0;
            float sum = 0;
            float count = 0;
            for (const int end = std::min((column + 1) * cell, span.end); x < end; ++x) {
                const auto inside = static_cast<float>(samples[x] > edge);
                sum += inside * std::min(samples[x], most);
                count += inside;
            }
            sums.row(row)[column] += sum;
            counts.row(row)[column] += count;
        }
    }
    const FilterStep blur{"gaussian", {{"sigma", std::clamp(0.45 * radius / cell, 0.5, 100.0)}}};
    Grid means = sums.filtered(signal.plane.host(), blur);
    const Grid weights = counts.filtered(signal.plane.host(), blur);
    // Where there are few, it tends to the whole frame's.
    const auto prior = static_cast<float>(0.02 * cell * cell);
    const auto usual = static_cast<float>(signal.brightness);
    for (std::size_t at = 0; at < means.values().size(); ++at) {
        means.values()[at] = (means.values()[at] + prior * usual) / (weights.values()[at] + prior);
    }
    return means;
}

/// Each pixel as a share of the brightness of the nuclei around it, so that bright and dim ones
/// have their edges at one level. What is near the floor stays under that level.
Plane relativeTo(const Grid& brightness, const Signal& signal) {
    Image shares(signal.plane.pixels().format);
    const int width = shares.format().width;
    const auto least = static_cast<float>(
        std::max({0.7 * signal.floor, Signal::leastOverNoise * signal.noise, 1e-37}) / edgeShare);
    brightness.eachFrameRow([&](int y, const float* around) {
        const float* from = signal.plane.pixels().row<float>(y);
        float* into = shares.view().row<float>(y);
        for (int x = 0; x < width; ++x) {
            into[x] = from[x] / (around[x] > least ? around[x] : least);
        }
    });
    return signal.plane.holding(std::move(shares));
}

/// Cuts a clump at each waist of its outline or of its bright core, and along dark lines.
std::vector<SpanMask> piecesOf(const SpanMask& clump, const SpanMask& cores, const Plane& shares,
                               double radius, Watershed& watershed) {
    std::vector<float> heights;
    shares.gather(clump, heights);
    const auto weight = static_cast<float>(0.5 * radius);
    for (float& height : heights) {
        height = weight * std::min(height, 1.3F);
    }
    // A clump that fills the frame is endlessly far from any edge.
    const auto farthest = static_cast<float>(20 * radius);
    for (const SpanMask& part : {clump, overlap(clump, cores)}) {
        const float* distance =
            part.spans.empty() ? nullptr : watershed.distances(part, shares.size()).data();
        auto inner = part.spans.begin();
        float* into = heights.data();
        for (const Span& span : clump.spans) {
            for (; inner != part.spans.end() && inner->y == span.y && inner->begin < span.end;
                 ++inner) {
                for (int x = inner->begin - span.begin; x < inner->end - span.begin; ++x) {
                    into[x] += std::min(*distance++, farthest);
                }
            }
            into += span.end - span.begin;
        }
    }
    const auto depth = static_cast<float>(0.05 * radius);
    return pixelsOf(watershed.basins(clump, heights,
                                     [&](float peak, float pass) { return peak - pass > depth; }));
}

/// A wide hole is a dark nucleolus if too little lies around it to be a ring of nuclei.
std::vector<SpanMask> outlinesIn(const SpanMask& bright, Size frame, double usualArea) {
    const SpanMask open = withSmallHolesFilled(bright, frame, 0.15 * usualArea);
    std::vector<SpanMask> outlines;
    for (SpanMask& closed : connectedSets(withSmallHolesFilled(open, frame, usualArea))) {
        if (static_cast<double>(closed.count()) < 3.5 * usualArea) {
            outlines.push_back(std::move(closed));
        } else {
            std::ranges::move(connectedSets(overlap(closed, open)), std::back_inserter(outlines));
        }
    }
    return outlines;
}

std::vector<Clump> clumpsOf(const Signal& signal, const UsualSize& usual) {
    // The first round's brightness is dimmed by the haze around the nuclei.
    const SpanMask lit = signal.plane.threshold(signal.floor);
    const Grid rough = brightnessAround(signal, lit, usual.radius);
    const Plane shares = relativeTo(brightnessAround(signal, lit, usual.radius, &rough), signal);
    const Size frame = shares.size();
    const std::vector<SpanMask> outlines =
        outlinesIn(shares.threshold(edgeShare), frame, usual.area);
    const SpanMask cores =
        withSmallHolesFilled(shares.threshold(coreShare), frame, 0.04 * usual.area);
    std::vector<Clump> clumps(outlines.size());
    forEachWithWatershed(
        outlines.size(), shares.host().pool(), [&](std::size_t at, Watershed& watershed) {
            clumps[at] = Clump(piecesOf(outlines[at], cores, shares, usual.radius, watershed),
                               signal.plane.pixels());
        });
    return clumps;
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

std::vector<SpanMask> findNuclei(Plane& plane, const Settings& settings) {
    const Plane samples = finiteSamples(plane, settings.flag("dark"));
    Signal signal = clearestSignal(samples);
    UsualSize usual = usualSizeOf(signal);
    // The background cannot follow the top of a dome of light, which is left wide and faint.
    const bool dome = usual.radius > 24 && signal.brightness < signal.unevenness / 10;
    const double leastFloor = dome ? 2 * signal.brightness : 0;
    if (dome) {
        signal = Signal::of(samples, signal.sigma, leastFloor);
        usual = signal.brightness > 1.5 * leastFloor ? usualSizeOf(signal) : UsualSize();
    }
    // One hot pixel, blurred, covers less.
    const auto pointArea = [&] { return std::max(10.0, 12 * signal.sigma * signal.sigma); };
    if (usual.area < pointArea()) {
        return {};
    }
    if (const double sigma = std::min(usual.radius / 16, 20.0); sigma > 1.5 * signal.sigma) {
        signal = Signal::of(samples, sigma, leastFloor);
    }
    const std::vector<Clump> clumps = clumpsOf(signal, usual);
    usual.area = usualAreaIn(clumps, usual.area);
    std::vector<SpanMask> nuclei;
    const double leastArea = std::max(pointArea(), 0.02 * usual.area);
    for (const Clump& clump : clumps) {
        for (const Clump::Group& group : clump.groups(usual.area)) {
            const double area = group.sums.area;
            const double mean = group.sums.light / area;
            const bool speck = mean > 5 * signal.brightness && area < usual.area / 3;
            if (area < leastArea || mean < leastClarity * signal.noise || speck) {
                continue;
            }
            if (SpanMask pixels = clump.pixelsOf(group);
                !grazesFrame(pixels, plane.size(), usual.radius)) {
                nuclei.push_back(std::move(pixels));
            }
        }
    }
    return nuclei;
}

} // namespace

Definition nucleiFinder() {
    return {.name = "nuclei",
            .summary = "Bright, roundish and perhaps touching, with no settings",
            .objects = findNuclei};
}

} // namespace txs::finders
