#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/span_mask.hpp"

namespace txs {

/// The pixels begin <= x < end of a row, and the place of their mask in a list.
struct OwnedRun {
    int begin = 0;
    int end = 0;
    std::uint32_t owner = 0;
};

/// The runs of many masks, by row. Those of a row are in the order of their first pixels.
class OwnedRuns {
public:
    explicit OwnedRuns(std::span<const SpanMask* const> masks);

    /// The rows that may have any are top <= y < bottom.
    [[nodiscard]] int top() const { return top_; }
    [[nodiscard]] int bottom() const { return top_ + static_cast<int>(starts_.size()) - 1; }
    [[nodiscard]] std::span<const OwnedRun> row(int y) const {
        if (y < top() || y >= bottom()) {
            return {};
        }
        const auto at = static_cast<std::size_t>(y - top_);
        return {runs_.data() + starts_[at], starts_[at + 1] - starts_[at]};
    }

    /// A pixel of several masks goes to the earliest.
    [[nodiscard]] OwnedRuns withoutOverlaps() &&;

private:
    int top_ = 0;
    std::vector<std::size_t> starts_{0};
    std::vector<OwnedRun> runs_;
};

} // namespace txs
