#include "document/frame_list.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace txs::document {

FrameList::FrameList(std::vector<std::uint32_t> rows,
                     std::optional<std::span<const double>> figures, const RowOrder& order) {
    if (!figures) {
        rows_ = std::move(rows);
        std::reverse(rows_.begin(), order.descending ? rows_.end() : rows_.begin());
        return;
    }
    std::vector<std::pair<double, std::uint32_t>> known;
    std::vector<std::uint32_t> unknown;
    for (const std::uint32_t row : rows) {
        const double value = row < figures->size() ? (*figures)[row] : std::nan("");
        if (value >= order.least.value_or(value) && value <= order.most.value_or(value)) {
            known.emplace_back(order.descending ? -value : value, row);
        } else if (!order.least && !order.most) {
            unknown.push_back(row);
        }
    }
    std::sort(known.begin(), known.end());
    for (const auto& [value, row] : known) {
        rows_.push_back(row);
    }
    rows_.insert(rows_.end(), unknown.begin(), unknown.end());
}

std::optional<std::size_t> FrameList::placeOf(std::size_t row) const {
    const auto found = std::find(rows_.begin(), rows_.end(), row);
    return found != rows_.end() ? std::optional<std::size_t>(found - rows_.begin()) : std::nullopt;
}

std::optional<std::size_t> FrameList::neighbour(std::size_t row, int direction) const {
    if (rows_.empty()) {
        return std::nullopt;
    }
    const std::optional<std::size_t> place = placeOf(row);
    if (!place) {
        return rows_.front();
    }
    return rows_[direction > 0 ? std::min(*place + 1, rows_.size() - 1)
                               : std::max<std::size_t>(*place, 1) - 1];
}

} // namespace txs::document
