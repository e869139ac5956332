#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace txs::document {

/// How a list is narrowed and ordered by one figure of each row.
struct RowOrder {
    bool descending = false;
    std::optional<double> least{};
    std::optional<double> most{};
    bool operator==(const RowOrder&) const = default;
};

/// The rows of a long list that are shown, in the order in which they are shown.
class FrameList {
public:
    FrameList() = default;
    /// `rows` rise. With no `figures` they keep their order, or have it reversed. A row whose
    /// figure is NaN, or past the end of `figures`, goes last, and is within no bound.
    FrameList(std::vector<std::uint32_t> rows, std::optional<std::span<const double>> figures,
              const RowOrder& order);

    [[nodiscard]] const std::vector<std::uint32_t>& rows() const { return rows_; }
    [[nodiscard]] std::optional<std::size_t> placeOf(std::size_t row) const;
    /// The row one place on or back, stopping at the ends. From a row that is not shown, the first.
    [[nodiscard]] std::optional<std::size_t> neighbour(std::size_t row, int direction) const;

private:
    std::vector<std::uint32_t> rows_;
};

} // namespace txs::document
