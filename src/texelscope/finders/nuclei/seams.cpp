#include "finders/nuclei/seams.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <queue>
#include <tuple>
#include <utility>

#include "core/owned_runs.hpp"

namespace txs::finders {
namespace {

using Sums = Clump::Sums;
using Seam = Clump::Seam;

Sums operator+(const Sums& a, const Sums& b) {
    return {a.area + b.area, a.x + b.x,   a.y + b.y,         a.xx + b.xx,
            a.xy + b.xy,     a.yy + b.yy, a.light + b.light, a.squares + b.squares};
}

Seam operator+(const Seam& a, const Seam& b) {
    return {a.upright + b.upright, a.level + b.level, a.light + b.light};
}

/// Each pixel counts as a square, and its place is from the `origin`.
Sums sumsOver(const SpanMask& pixels, const MaskSamples& signal, const Span& origin) {
    Sums sums;
    for (const Span& span : pixels.spans) {
        const double count = span.end - span.begin;
        const double x = (span.begin + span.end - 1) / 2.0 - origin.begin;
        const double y = span.y - origin.y;
        Sums run{count,         count * x,
                 count * y,     count * (x * x + count * count / 12),
                 count * x * y, count * (y * y + 1.0 / 12)};
        const float* samples = signal.at(0, span.begin, span.y);
        for (int at = 0; at < span.end - span.begin; ++at) {
            run.light += samples[at];
            run.squares += double{samples[at]} * samples[at];
        }
        sums = sums + run;
    }
    return sums;
}

double meanOf(const Sums& sums) {
    return std::max(sums.light / sums.area, 1e-40);
}

double deviationOf(const Sums& sums) {
    return std::sqrt(std::max(sums.squares / sums.area - meanOf(sums) * meanOf(sums), 0.0));
}

/// The second moments of a piece about its two axes, as their sum and their product.
std::pair<double, double> spreadOf(const Sums& sums) {
    const double xx = sums.xx - sums.x * sums.x / sums.area;
    const double yy = sums.yy - sums.y * sums.y / sums.area;
    const double xy = sums.xy - sums.x * sums.y / sums.area;
    return {xx + yy, std::max(xx * yy - xy * xy, 0.0)};
}

/// Positive if two pieces look more like two nuclei than one. Each sign is a ratio, so that neither
/// size nor brightness matters, and is bounded, so that none decides alone.
double evidenceOfTwo(const Sums& a, const Sums& b, const Seam& seam, double usualArea) {
    const Sums both = a + b;
    const double smaller = std::min(a.area, b.area);
    const double seamLight = seam.light / (seam.upright + seam.level);
    // For two.
    const double large = std::clamp(std::log(both.area / usualArea), -1.0, 1.0);
    const double dented = std::clamp(both.dent() / both.area, 0.0, 0.1);
    const double darkSeam = std::clamp(1 - seamLight / std::min(meanOf(a), meanOf(b)), -0.3, 0.5);
    const double unlike = std::min(std::abs(meanOf(a) - meanOf(b)) / meanOf(both), 0.7);
    // For one.
    const double longSeam =
        std::hypot(seam.upright, seam.level) / (2 * std::sqrt(smaller / std::numbers::pi));
    const double misshapen = std::clamp((a.dent() + b.dent()) / both.area, 0.0, 0.1);
    const double mottled =
        std::min((deviationOf(a) + deviationOf(b)) / (meanOf(a) + meanOf(b)), 0.4);
    return 0.8 + 3.5 * large + 30 * dented + 3 * darkSeam + 6 * unlike - 1.5 * longSeam -
           23 * misshapen - 8.5 * mottled;
}

Clump::Seams seamsBetween(const std::vector<SpanMask>& pieces, const MaskSamples& signal) {
    std::vector<const SpanMask*> masks;
    masks.reserve(pieces.size());
    for (const SpanMask& piece : pieces) {
        masks.push_back(&piece);
    }
    const OwnedRuns runs(masks);
    Clump::Seams seams(pieces.size());
    const auto add = [&](const OwnedRun& one, const OwnedRun& other, const Seam& part) {
        Seam& seam = seams[one.owner][other.owner];
        seams[other.owner][one.owner] = seam = seam + part;
    };
    for (int y = runs.top(); y < runs.bottom(); ++y) {
        const std::span<const OwnedRun> above = runs.row(y - 1);
        auto first = above.begin();
        const OwnedRun* left = nullptr;
        for (const OwnedRun& run : runs.row(y)) {
            if (left != nullptr && left->end == run.begin) {
                const float* samples = signal.at(0, run.begin - 1, y);
                add(*left, run, {1, 0, std::min(samples[0], samples[1])});
            }
            left = &run;
            while (first != above.end() && first->end <= run.begin) {
                ++first;
            }
            for (auto over = first; over != above.end() && over->begin < run.end; ++over) {
                if (over->owner == run.owner) {
                    continue;
                }
                const int begin = std::max(run.begin, over->begin);
                const float* lower = signal.at(0, begin, y);
                const float* upper = signal.at(0, begin, y - 1);
                Seam part;
                for (int x = 0; x < std::min(run.end, over->end) - begin; ++x) {
                    part = part + Seam{0, 1, std::min(lower[x], upper[x])};
                }
                add(*over, run, part);
            }
        }
    }
    return seams;
}

} // namespace

double Clump::Sums::dent() const {
    return 4 * std::numbers::pi * std::sqrt(spreadOf(*this).second) / area - area;
}

double Clump::Sums::roundness() const {
    const auto [sum, product] = spreadOf(*this);
    return std::sqrt(product) / (sum / 2 + std::sqrt(std::max(sum * sum / 4 - product, 0.0)));
}

Clump::Clump(std::vector<SpanMask> pieces, const MaskSamples& signal)
    : pieces_(std::move(pieces)),
      seams_(pieces_.size() > 1 ? seamsBetween(pieces_, signal) : Seams(1)) {
    sums_.reserve(pieces_.size());
    for (const SpanMask& piece : pieces_) {
        sums_.push_back(sumsOver(piece, signal, pieces_.front().spans.front()));
    }
}

std::vector<Clump::Group> Clump::groups(double usualArea) const {
    std::vector<Group> all;
    all.reserve(pieces_.size());
    for (std::uint32_t piece = 0; piece < pieces_.size(); ++piece) {
        all.push_back({{piece}, sums_[piece]});
    }
    Seams seams = seams_;
    // The least evidence comes first. An entry is stale once the pair has another area.
    using Doubt = std::tuple<double, std::uint32_t, std::uint32_t, double>;
    std::priority_queue<Doubt, std::vector<Doubt>, std::greater<>> doubts;
    const auto areaOf = [&](std::uint32_t one, std::uint32_t other) {
        return all[one].sums.area + all[other].sums.area;
    };
    const auto weigh = [&](std::uint32_t one, std::uint32_t other, const Seam& seam) {
        const double evidence = evidenceOfTwo(all[one].sums, all[other].sums, seam, usualArea);
        if (evidence < 0) {
            doubts.emplace(evidence, one, other, areaOf(one, other));
        }
    };
    for (std::uint32_t one = 0; one < all.size(); ++one) {
        for (auto seam = seams[one].upper_bound(one); seam != seams[one].end(); ++seam) {
            weigh(one, seam->first, seam->second);
        }
    }
    while (!doubts.empty()) {
        const auto [evidence, kept, gone, area] = doubts.top();
        doubts.pop();
        if (!seams[kept].contains(gone) || area != areaOf(kept, gone)) {
            continue;
        }
        const Group joining = std::exchange(all[gone], {});
        all[kept].sums = all[kept].sums + joining.sums;
        all[kept].pieces.insert(all[kept].pieces.end(), joining.pieces.begin(),
                                joining.pieces.end());
        for (const auto& [other, seam] : std::exchange(seams[gone], {})) {
            seams[other].erase(gone);
            if (other != kept) {
                Seam& longer = seams[kept][other];
                seams[other][kept] = longer = longer + seam;
            }
        }
        for (const auto& [other, seam] : seams[kept]) {
            weigh(kept, other, seam);
        }
    }
    std::erase_if(all, [](const Group& group) { return group.pieces.empty(); });
    return all;
}

SpanMask Clump::pixelsOf(const Group& group) const {
    if (group.pieces.size() == 1) {
        return pieces_[group.pieces.front()];
    }
    std::vector<Span> spans;
    for (const std::uint32_t piece : group.pieces) {
        spans.insert(spans.end(), pieces_[piece].spans.begin(), pieces_[piece].spans.end());
    }
    return SpanMask::fromSpans(std::move(spans));
}

} // namespace txs::finders
