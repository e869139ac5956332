#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/batch/batch.hpp"
#include "engine/tables/wide_table.hpp"

namespace txs::engine {

/// A table whose rows depend on other frames, and so must see them in order: a wide one, or a
/// trace, which holds frames back until their baseline is known.
///
/// A trace follows one stack, or else a run of single images.
class OrderedTable {
public:
    using Tell = std::function<void(const std::string& message)>;

    /// `failed` gets one line for an input whose rows are not all there.
    OrderedTable(const TableSpec& spec, bool regionsVary, Tell failed, Tell notice);

    /// Set, it gets each row of a long table in place of the writer. `trace` has the cells of
    /// `traceColumns`.
    std::function<void(const FrameResult& frame, std::size_t region, std::size_t channel,
                       std::span<const measures::Cell> trace)>
        takeRow{};
    [[nodiscard]] const std::vector<std::string>& traceColumns() const { return traceColumns_; }

    void add(FrameResult frame);
    /// After the last frame.
    void finish();
    /// It has the header and the rows so far. Null until the columns are known.
    [[nodiscard]] TableWriter* writer() {
        return wide_ ? wide_->writer() : long_ ? &*long_ : nullptr;
    }

private:
    /// What holds while a frame's regions are the same set.
    struct Layout {
        std::shared_ptr<const io::RegionSet> regions{};
        /// Those that get rows, by their place in the set.
        std::vector<std::size_t> shown{};
        /// The key of each of those.
        std::vector<RegionKey> keys{};
        std::vector<std::size_t> background{};
    };

    void useRegionsOf(const FrameResult& frame);
    void useBackgroundOf(const FrameResult& frame);
    [[nodiscard]] double netOf(const FrameResult& frame, std::size_t region,
                               std::size_t channel) const;
    Baseline& baselineOf(const FrameResult& frame, const RegionKey& key, std::size_t channel);
    /// Writes the frames that wait for their baseline.
    void release();
    void fail(const FrameResult& frame, const std::string& cause);

    void write(const FrameResult& frame);
    void writeLong(const FrameResult& frame);

    void writeWide(const FrameResult& frame);
    /// For one of the layout's shown regions.
    void addTrace(const FrameResult& frame, std::size_t shown, std::size_t channel,
                  std::vector<measures::Cell>& cells);
    /// Made for the first frame, which may show that the regions vary.
    WideTable& wide();

    TableSpec spec_;
    bool regionsVary_;
    Tell failed_;
    Tell notice_;
    std::vector<std::string> traceColumns_;
    std::optional<TableWriter> long_;
    std::optional<WideTable> wide_;
    std::optional<Layout> layout_;
    std::vector<double> background_;

    /// The stack in hand, or nothing among single images.
    std::optional<Position> stack_;
    std::optional<Position> spoiled_;
    std::size_t singles_ = 0;
    std::vector<FrameResult> waiting_;
    bool baselineSeen_ = false;
    bool toldOfBaseline_ = false;
    std::map<std::tuple<RegionKey, std::size_t, std::size_t>, Baseline> baselines_;
};

} // namespace txs::engine
