#include "cpu/runs.hpp"

#include <algorithm>
#include <atomic>

#include "core/enlarging.hpp"
#include "core/span_algebra.hpp"
#include "cpu/run_kernels.hpp"

namespace txs::cpu {
namespace {

/// Finds the runs of frames of one format, at the query's size.
class RunFinder {
public:
    RunFinder(const ImageFormat& format, const device::RunQuery& query)
        : size_(query.size), resizes_(size_ != format.size()), level_(toSample<float>(query.level)),
          ranges_(device::bitsAbove(resizes_ ? SampleType::F32 : format.type, query.level)) {
        const float scale = enlarging::scaleOf(format.width, size_.width);
        for (int x = 0; resizes_ && x < size_.width; ++x) {
            const enlarging::Tap tap = enlarging::tapFor(x, scale, format.width);
            firstAfter_.resize(static_cast<std::size_t>(tap.low) + 1, x);
            shares_.push_back(tap.share);
        }
        firstAfter_.resize(static_cast<std::size_t>(format.width) + 1, size_.width);
    }

    /// As `scanRuns`.
    std::size_t operator()(ImageView mask, std::vector<Span>* spans) const {
        if (!ranges_ || !resizes_) {
            return ranges_ ? scanRuns(mask, *ranges_, spans) : 0;
        }
        return mask.format.type == SampleType::F32
                   ? resized(mask, spans)
                   : resized(Image::copyOf(mask, SampleType::F32).view(), spans);
    }

private:
    /// Only the neighbours of samples that are above the level can be.
    std::size_t resized(ImageView logits, std::vector<Span>* spans) const {
        const auto [width, height] = logits.format.size();
        std::vector<Span> above;
        scanRuns(logits, *ranges_, &above);
        std::vector<Span> reach(static_cast<std::size_t>(height), {0, width, 0});
        for (const Span& span : above) {
            Span& ofRow = reach[static_cast<std::size_t>(span.y)];
            ofRow = {0, std::min(ofRow.begin, std::max(span.begin - 1, 0)), span.end};
        }
        const float scale = enlarging::scaleOf(height, size_.height);
        std::vector<float> blended(static_cast<std::size_t>(width) + 1);
        std::vector<Span> row;
        std::size_t count = 0;
        for (int y = 0; y < size_.height && count <= mostRuns; ++y) {
            const enlarging::Tap tap = enlarging::tapFor(y, scale, height);
            const Span& upper = reach[static_cast<std::size_t>(tap.low)];
            const Span& lower = reach[static_cast<std::size_t>(tap.high)];
            const Span cells{y, std::min(upper.begin, lower.begin), std::max(upper.end, lower.end)};
            const float* low = logits.row<float>(tap.low);
            const float* high = logits.row<float>(tap.high);
            for (int x = cells.begin; x <= cells.end; ++x) {
                const int from = std::min(x, width - 1);
                blended[static_cast<std::size_t>(x)] =
                    enlarging::blend(low[from], high[from], tap.share);
            }
            row.clear();
            addRow(blended, cells, row);
            count += row.size();
            if (spans != nullptr) {
                spans->insert(spans->end(), row.begin(), row.end());
            }
        }
        return count;
    }

    /// A cell lies between a sample and the next. Its pixels are found one by one only if those two
    /// are not on one side of the level.
    void addRow(std::span<const float> samples, const Span& cells, std::vector<Span>& row) const {
        const auto add = [&](int begin, int end) {
            if (!row.empty() && row.back().end == begin) {
                row.back().end = end;
            } else if (begin < end) {
                row.push_back({cells.y, begin, end});
            }
        };
        for (auto cell = static_cast<std::size_t>(cells.begin); static_cast<int>(cell) < cells.end;
             ++cell) {
            const float left = samples[cell];
            const float right = samples[cell + 1];
            if (left > level_ && right > level_) {
                add(firstAfter_[cell], firstAfter_[cell + 1]);
            } else if (left > level_ || right > level_) {
                for (int x = firstAfter_[cell]; x < firstAfter_[cell + 1]; ++x) {
                    if (enlarging::blend(left, right, shares_[static_cast<std::size_t>(x)]) >
                        level_) {
                        add(x, x + 1);
                    }
                }
            }
        }
    }

    Size size_;
    bool resizes_;
    float level_;
    std::optional<std::array<device::BitRange, 2>> ranges_;
    /// For each cell, the first new column in it or after it.
    std::vector<int> firstAfter_;
    std::vector<float> shares_;
};

} // namespace

std::vector<SpanMask> runsOf(std::span<const ImageView> masks, const device::RunQuery& query,
                             ThreadPool& pool) {
    std::vector<SpanMask> results(masks.size());
    if (masks.empty()) {
        return results;
    }
    const RunFinder find(masks.front().format, query);
    // Once the masks look like noise, the rest are counted before any more memory is taken.
    constexpr std::size_t usualRuns = mostRuns / 32;
    const bool mayBeTooMany = static_cast<std::uint64_t>(query.size.area()) / 2 > mostRuns;
    std::vector<std::size_t> putOff(masks.size());
    std::atomic<std::size_t> total = 0;
    pool.forEach(masks.size(), [&](std::size_t index) {
        if (mayBeTooMany || total > usualRuns) {
            total += putOff[index] = find(masks[index], nullptr);
        } else {
            total += find(masks[index], &results[index].spans);
        }
        checkRunCount(total);
    });
    pool.forEach(total > usualRuns || mayBeTooMany ? masks.size() : 0, [&](std::size_t index) {
        if (putOff[index] > 0) {
            results[index].spans.reserve(putOff[index]);
            find(masks[index], &results[index].spans);
        }
    });
    return results;
}

} // namespace txs::cpu
