#include "finders/nuclei/clumps.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/components.hpp"
#include "core/span_algebra.hpp"
#include "cpu/row_kernels.hpp"
#include "finders/nuclei/grid.hpp"

namespace txs::finders {
namespace {

// Shares of the brightness around a pixel.
constexpr double edgeShare = 0.52;
constexpr float coreShare = 0.8F;

/// The place of the shares among a clump's samples, after the signal.
constexpr std::size_t sharesPlane = 1;

/// Sets each pixel against the brightness of the nuclei around it, so that bright and dim ones have
/// their edges at one level. What is near the floor stays under that level.
class RelativeBrightness {
public:
    RelativeBrightness(const Signal& signal, double radius)
        : host_(&signal.plane.host()), light_(signal.light),
          cell_(std::max(static_cast<int>(radius / 3), 2)),
          sigma_(std::clamp(0.45 * radius / cell_, 0.5, 100.0)) {}

    [[nodiscard]] LocalStep step() const {
        // Two blurs, a cell that the window may cut, and those that are interpolated between.
        const int cells = 2 * static_cast<int>(std::ceil(3 * sigma_)) + 3;
        return {.make = *this, .reach = cells * cell_, .period = cell_};
    }

    Patch operator()(const Patch& signal) const {
        // The first round's brightness is dimmed by the haze around the nuclei.
        const SpanMask lit = signal.threshold(signal.present(), light_.floor);
        const Grid rough = around(signal, lit, nullptr);
        Image shares(signal.pixels.format);
        const Rect area = signal.area;
        const auto least = static_cast<float>(
            std::max({0.7 * light_.floor, Light::leastOverNoise * light_.noise, 1e-37}) /
            edgeShare);
        around(signal, lit, &rough).eachRowOf(area, [&](int y, const float* brightness) {
            const float* from = signal.at(area.x, y);
            float* into = shares.view().row<float>(y - area.y);
            for (int x = 0; x < area.width; ++x) {
                into[x] = from[x] / (brightness[x] > least ? brightness[x] : least);
            }
        });
        return Patch::of(area, std::move(shares), signal.gaps);
    }

private:
    /// For each place, the mean around it of the mask's pixels that are brighter than an edge would
    /// be under an `earlier` estimate.
    Grid around(const Patch& signal, const SpanMask& mask, const Grid* earlier) const {
        const int cell = cell_;
        const Rect cells = Grid::cellsOver(signal.area, cell);
        Grid sums(cells, cell);
        Grid counts(cells, cell);
        // A speck must not dim its neighbours.
        const auto most = static_cast<float>(4 * light_.brightness);
        const int left = signal.area.x;
        for (const Span& span : mask.spans) {
            const float* samples = signal.at(left, span.y);
            const int row = span.y / cell - cells.y;
            for (int x = span.begin - left, column = x / cell; x < span.end - left; ++column) {
                const float edge = earlier != nullptr
                                       ? static_cast<float>(edgeShare) * earlier->row(row)[column]
                                       : 0;
                float sum = 0;
                float count = 0;
                for (const int end = std::min((column + 1) * cell, span.end - left); x < end; ++x) {
                    const auto inside = static_cast<float>(samples[x] > edge);
                    sum += inside * std::min(samples[x], most);
                    count += inside;
                }
                sums.row(row)[column] += sum;
                counts.row(row)[column] += count;
            }
        }
        const FilterStep blur{"gaussian", {{"sigma", sigma_}}};
        Grid means = sums.filtered(*host_, blur);
        const Grid weights = counts.filtered(*host_, blur);
        // Where there are few, it tends to the whole frame's.
        const auto prior = static_cast<float>(0.02 * cell * cell);
        const auto usual = static_cast<float>(light_.brightness);
        const std::span<float> values = means.values();
        for (std::size_t at = 0; at < values.size(); ++at) {
            values[at] = (values[at] + prior * usual) / (weights.values()[at] + prior);
        }
        return means;
    }

    device::Device* host_;
    Light light_;
    int cell_;
    double sigma_;
};

SpanMask coresOf(const SpanMask& clump, const float* shares, double usualArea) {
    SpanMask cores;
    for (const Span& span : clump.spans) {
        cpu::appendRunsBetween(SampleType::F32, shares, span, std::nextafter(coreShare, 1.0F),
                               INFINITY, cores.spans);
        shares += span.end - span.begin;
    }
    return overlap(clump, withHolesFilled(std::move(cores), 0.04 * usualArea));
}

/// Cuts a clump at each waist of its outline or of its bright core, and along dark lines.
std::vector<SpanMask> piecesOf(const SpanMask& clump, std::span<const float> shares,
                               const UsualSize& usual, Size frame, Watershed& watershed) {
    const double radius = usual.radius;
    std::vector<float> heights(shares.begin(), shares.end());
    const auto weight = static_cast<float>(0.5 * radius);
    for (float& height : heights) {
        height = weight * std::min(height, 1.3F);
    }
    // A clump that fills the frame is endlessly far from any edge.
    const auto farthest = static_cast<float>(20 * radius);
    for (const SpanMask& part : {clump, coresOf(clump, shares.data(), usual.area)}) {
        const float* distance =
            part.spans.empty() ? nullptr : watershed.distances(part, frame).data();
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

/// Holes are filled, unless they are so large as to be the ground between nuclei. A wide one is a
/// dark nucleolus if too little lies around it to be a ring of nuclei.
std::vector<SpanMask> outlinesIn(SpanMask bright, double usualArea) {
    const SpanMask open = withHolesFilled(std::move(bright), 0.15 * usualArea);
    std::vector<SpanMask> filled = connectedSets(withHolesFilled(open, usualArea));
    std::vector<SpanMask> outlines;
    outlines.reserve(filled.size());
    for (SpanMask& closed : filled) {
        if (static_cast<double>(closed.count()) < 3.5 * usualArea) {
            outlines.push_back(std::move(closed));
        } else {
            std::ranges::move(connectedSets(overlap(closed, open)), std::back_inserter(outlines));
        }
    }
    return outlines;
}

} // namespace

Clumps::Clumps(const Signal& signal, const UsualSize& usual)
    : signal_(signal), usual_(usual), relative_(RelativeBrightness(signal, usual.radius).step()),
      shares_(signal.plane.after(relative_)),
      outlines_(outlinesIn(shares_.threshold(edgeShare), usual.area)) {}

void Clumps::cutEach(const std::function<void(std::size_t index, Clump clump)>& take) && {
    const Size frame = shares_.size();
    const auto read = [&](const Rect& area) {
        const Patch light = signal_.plane.read(relative_.windowFor(area, frame));
        return MaskSamples::Patches{light, shares_.held() != nullptr ? shares_.read(area)
                                                                     : relative_.make(light)};
    };
    forEachWithSamples(shares_, outlines_, read,
                       [&](std::size_t index, const MaskSamples& samples, Watershed& watershed) {
                           take(index, Clump(piecesOf(outlines_[index], samples.all(sharesPlane),
                                                      usual_, frame, watershed),
                                             samples));
                           outlines_[index] = SpanMask();
                       });
}

} // namespace txs::finders
