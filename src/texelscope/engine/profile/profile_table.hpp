#pragma once

#include <span>
#include <string>

#include "engine/picture/picture.hpp"
#include "engine/tables/table.hpp"

namespace txs::engine {

/// The table of `texelscope profile`, which the viewer exports too.
class ProfileTable {
public:
    ProfileTable(TableFormat format, Notices& notices);

    [[nodiscard]] const std::string& header() const { return writer_.header(); }
    /// With `byPosition`, a line that is tied to a plane keeps to it. Throws Error past the limits.
    std::string rows(const Picture& frame, std::span<const Mark> lines, bool byPosition);

private:
    void addLine(const Picture& frame, ImageView samples, const Mark& line, int onlyChannel);

    TableWriter writer_;
    Notices& notices_;
};

} // namespace txs::engine
