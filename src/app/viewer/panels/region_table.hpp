#pragma once

#include "viewer/panels/panels.hpp"

namespace txs::viewer {

/// One row for each region, with one statistic for each channel.
class RegionTable {
public:
    void draw(Session& session, float height);

private:
    void setUpColumns(const Results& results, const ImageFormat& format, float width);
    void sortRows(const Session& session);
    void drawRow(Session& session, std::size_t row, int channels);
    void click(Session& session, std::size_t row);

    int statistic_ = 0;
    bool shortRules_ = false;
    /// Positions in the document, as sorted.
    std::vector<std::size_t> order_;
    std::uint64_t sortedRevision_ = 0;
    std::weak_ptr<const Results> sortedResults_;
    std::size_t anchorRow_ = 0;
    document::RegionId revealed_ = 0;
};

} // namespace txs::viewer
