#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/batch.hpp"

namespace txs::engine {

/// A table whose rows depend on other frames, and so must see them in order. A wide one takes its
/// columns from the first frame. A trace holds frames back until their baseline is known.
///
/// A trace follows one stack, or else a run of single images.
class OrderedTable {
public:
    using Tell = std::function<void(const std::string& message)>;

    /// `failed` gets one line for an input whose rows are not all there.
    OrderedTable(const TableSpec& spec, Tell failed, Tell notice);

    void add(FrameResult frame);
    /// After the last frame.
    void finish();
    /// Null until the columns are known.
    [[nodiscard]] const std::string* header() const {
        return writer_ ? &writer_->header() : nullptr;
    }
    /// The rows so far.
    std::string take() { return writer_ ? writer_->take() : ""; }

private:
    /// A region's name, and how many before it in the frame have that name.
    using RegionKey = std::pair<std::string, std::size_t>;

    /// What holds while a frame's regions are the same set.
    struct Layout {
        std::shared_ptr<const io::RegionSet> regions{};
        /// Those that get rows, by their place in the set.
        std::map<RegionKey, std::size_t> byKey{};
        std::vector<std::pair<RegionKey, std::size_t>> shown{};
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
    void startWide(const FrameResult& frame);
    void writeWide(const FrameResult& frame);
    void writeTrace(const FrameResult& frame, const RegionKey& key, std::size_t region,
                    std::size_t channel);
    void start(const std::vector<std::string>& names);

    TableSpec spec_;
    Tell failed_;
    Tell notice_;
    std::vector<std::string> traceColumns_;
    std::optional<TableWriter> writer_;
    std::optional<Layout> layout_;
    std::vector<double> background_;
    /// The regions and channels of a wide table.
    std::vector<RegionKey> wideRegions_;
    std::size_t wideChannels_ = 0;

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
