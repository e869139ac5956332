#include "engine/overlap/overlap_table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/inputs/natural_order.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

std::vector<std::string_view> overlapColumns(bool byClass) {
    std::vector<std::string_view> all{"file",    "frame", "truth",    "found",
                                      "matched", "f1",    "pixel_iou"};
    all.insert(all.begin() + 2, byClass ? 1 : 0, "class");
    return all;
}

/// Nothing to find, and nothing found, is better than any score.
std::pair<double, double> meritOf(const MatchCounts& counts) {
    const auto orBest = [](double share) { return std::isnan(share) ? 2 : share; };
    return {orBest(counts.f1()), orBest(counts.pixelIou())};
}

} // namespace

OverlapTable::OverlapTable(const OverlapSpec& spec, TableFormat format)
    : spec_(spec), writer_(format, overlapColumns(spec.byClass)) {
    if (spec.total && !spec.byClass) {
        totals_.try_emplace("");
    }
}

std::string OverlapTable::add(const FrameOverlap& frame) {
    names_.insert(frame.names.begin(), frame.names.end());
    partedByClass_ += frame.partedByClass;
    if (!frame.lacking.empty() && framesLacking_++ == 0) {
        firstLacking_ = frame.lacking;
    }
    for (const auto& [name, counts] : frame.rows) {
        all_ += counts;
        if (spec_.total) {
            totals_.try_emplace(classKey(name), Row{.className = name}).first->second.counts +=
                counts;
        } else {
            keep({frame.path, frame.frame, name, counts});
        }
    }
    return writer_.take();
}

std::string OverlapTable::finish() {
    // Some frames may have known a class only by its id.
    std::map<std::string, MatchCounts, decltype(&naturalLess)> pooled(naturalLess);
    for (const auto& [key, row] : totals_) {
        const auto named = names_.find(row.className);
        const auto other =
            named == names_.end() ? totals_.end() : totals_.find(classKey(named->second));
        pooled[other != totals_.end() ? other->second.className : row.className] += row.counts;
    }
    for (const auto& [name, counts] : pooled) {
        keep({.className = name, .counts = counts});
    }
    keepOnlyWorst();
    for (const Row& row : worst_) {
        write(row);
    }
    return writer_.take();
}

std::vector<std::string> OverlapTable::notices() const {
    std::vector<std::string> lines;
    if (framesLacking_ > 0) {
        lines.push_back(fmt::format("{} (so nothing counts as found in {})", firstLacking_,
                                    io::counted(framesLacking_, "frame")));
    }
    if (framesLacking_ == 0 && all_.truth > 0 && all_.found == 0) {
        lines.emplace_back(
            "nothing is found in any input; check that the found regions are for these images");
    }
    if (partedByClass_ > all_.matched) {
        lines.push_back(fmt::format(
            "most regions that overlap enough differ in class ({} of {} pairs); give both sides "
            "the same names or ids, or use --ignore-classes",
            partedByClass_, partedByClass_ + all_.matched));
    }
    return lines;
}

void OverlapTable::keep(Row row) {
    if (spec_.worst == 0) {
        write(row);
        return;
    }
    worst_.push_back(std::move(row));
    if (worst_.size() > 2 * spec_.worst) {
        keepOnlyWorst();
    }
}

void OverlapTable::keepOnlyWorst() {
    std::stable_sort(worst_.begin(), worst_.end(), [](const Row& a, const Row& b) {
        return meritOf(a.counts) < meritOf(b.counts);
    });
    worst_.resize(std::min(worst_.size(), spec_.worst));
}

void OverlapTable::write(const Row& row) {
    spec_.total ? writer_.blank().blank() : writer_.text(row.path).integer(row.frame);
    if (spec_.byClass) {
        writer_.text(row.className);
    }
    writer_.integer(row.counts.truth).integer(row.counts.found).integer(row.counts.matched);
    for (const double share : {row.counts.f1(), row.counts.pixelIou()}) {
        std::isnan(share) ? writer_.blank() : writer_.number(share);
    }
}

} // namespace txs::engine
