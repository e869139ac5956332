#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/statistics.hpp"
#include "core/tally.hpp"
#include "engine/inputs/inputs.hpp"

namespace txs::engine {

/// What a run of consecutive tiles adds to the figures of a frame's regions.
struct PartTotals {
    struct OfRegion {
        std::uint32_t region = 0;
        /// How many of its tiles are in the part. With all of them, its figures are final.
        std::uint32_t tiles = 0;
        /// One for each tile, unless they are final, as sums of floats depend on the order.
        std::vector<Statistics> pieces{};
        Tallies tallies{};
    };

    std::uint64_t index = 0;
    std::uint64_t parts = 0;
    /// Of the whole frame, to tell one that has changed.
    std::uint64_t tileCount = 0;
    std::uint64_t regionCount = 0;
    std::vector<OfRegion> regions{};
};

/// The parts of an input's frames, on their way from the runs that measure them to the run that
/// joins them. Threads may share it.
class TileParts {
public:
    /// The run measures only that part, and makes no rows.
    std::optional<Shard> only{};

    void keep(std::size_t frame, PartTotals totals);
    /// In the order that they were kept. Nothing is kept meanwhile.
    [[nodiscard]] std::span<const PartTotals> of(std::size_t frame) const;

    /// For the same release on a like machine. It is not a format to store.
    [[nodiscard]] std::string toBytes();
    /// Keeps what they hold. Throws Error.
    void addBytes(std::string_view bytes);

private:
    std::mutex mutex_;
    std::map<std::size_t, std::vector<PartTotals>> frames_;
};

} // namespace txs::engine
