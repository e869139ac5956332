#pragma once

#include <optional>

#include "engine/batch/measured.hpp"
#include "engine/tables/ordered_table.hpp"

namespace txs::engine {

/// Gives a batch's observer the header, and the rows that depend on several frames, from pieces
/// that come in order.
class TableOutlet {
public:
    /// Gives the header, if it is known and the job starts at the beginning.
    TableOutlet(const Job& job, const BatchObserver& observer);
    TableOutlet(const TableOutlet&) = delete;
    TableOutlet& operator=(const TableOutlet&) = delete;

    void add(Measured& piece);
    /// After the last piece.
    void finish();
    /// The inputs that were measured, but do not fit the table.
    [[nodiscard]] std::size_t inputsFailed() const { return inputsFailed_; }

private:
    void give(std::string_view rows) const;
    void giveOrdered();

    const Job& job_;
    const BatchObserver& observer_;
    std::optional<OrderedTable> ordered_;
    bool headed_ = false;
    Summary summary_;
    std::size_t inputsFailed_ = 0;
};

} // namespace txs::engine
