#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/tables/table.hpp"

namespace txs::engine {

/// A region's name, and how many before it in the frame have that name.
using RegionKey = std::pair<std::string, std::size_t>;

/// One row a frame, with columns for each region and channel. What a frame lacks is left empty.
class WideTable {
public:
    /// The names of the figures that each frame, each region and each channel of a region has.
    struct Figures {
        std::vector<std::string> ofFrame{};
        std::vector<std::string> ofRegion{};
        std::vector<std::string> ofChannel{};
    };

    struct Row {
        std::string file{};
        std::size_t frame = 0;
        std::size_t channels = 0;
        /// The frame's figures, and then for each region its own and those of its channels.
        std::vector<measures::Cell> cells{};
    };

    /// If `regionsVary`, the rows wait until `finish`, so that every region gets its columns.
    /// Otherwise the first row settles them.
    WideTable(TableFormat format, Figures figures, bool regionsVary)
        : format_(format), figures_(std::move(figures)), waits_(regionsVary) {}

    /// Throws Error, and adds nothing, if the table has no room for it.
    void add(Row row, const std::vector<RegionKey>& regions);
    void finish();
    /// Null until the columns are known.
    [[nodiscard]] TableWriter* writer() { return writer_ ? &*writer_ : nullptr; }

private:
    struct PlacedRow {
        Row row;
        /// Of each of its regions, among the table's.
        std::vector<std::size_t> places;
    };

    [[nodiscard]] std::size_t cellsOfRegion(std::size_t channels) const {
        return figures_.ofRegion.size() + channels * figures_.ofChannel.size();
    }
    void checkRoom(std::size_t newRegions, std::size_t channels) const;
    void start();
    void write(const PlacedRow& placed);

    TableFormat format_;
    Figures figures_;
    bool waits_;
    std::vector<RegionKey> regions_;
    std::map<RegionKey, std::size_t> places_;
    std::size_t channels_ = 0;
    std::vector<PlacedRow> waiting_;
    /// What the text cells of those rows point to.
    std::set<std::string> texts_;
    std::optional<TableWriter> writer_;
};

} // namespace txs::engine
