#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/overlap/overlap_task.hpp"

namespace txs::engine {

/// One frame's counts: of all its regions, or of each class.
struct FrameOverlap {
    std::string path{};
    std::size_t frame = 0;
    std::vector<std::pair<std::string, MatchCounts>> rows{};
    /// What its regions told of their classes.
    ClassNames names{};
    std::uint64_t partedByClass = 0;
    /// Why the found regions have nothing for its image, or empty.
    std::string lacking{};
};

/// Makes the rows, from frames that come in order.
class OverlapTable {
public:
    OverlapTable(const OverlapSpec& spec, TableFormat format);

    [[nodiscard]] const std::string& header() const { return writer_.header(); }
    /// Both return the rows that are ready.
    std::string add(const FrameOverlap& frame);
    std::string finish();
    /// What is doubtful about the whole run.
    [[nodiscard]] std::vector<std::string> notices() const;

private:
    struct Row {
        /// Empty in a total.
        std::string path{};
        std::size_t frame = 0;
        std::string className{};
        MatchCounts counts{};
    };

    void keep(Row row);
    void keepOnlyWorst();
    void write(const Row& row);

    const OverlapSpec& spec_;
    TableWriter writer_;
    std::vector<Row> worst_;
    /// By the key of their class.
    std::map<std::string, Row> totals_;
    ClassNames names_;
    MatchCounts all_;
    std::uint64_t partedByClass_ = 0;
    std::size_t framesLacking_ = 0;
    std::string firstLacking_;
};

} // namespace txs::engine
