#pragma once

#include <functional>
#include <span>
#include <string>

#include "engine/picture/picture.hpp"
#include "engine/tables/table.hpp"

namespace txs::engine {

/// The table of `texelscope profile`, which the viewer exports too.
class ProfileTable {
public:
    /// `put` gets the header at once, and then whole rows.
    ProfileTable(TableFormat format, std::function<void(const std::string&)> put, Notices& notices);

    /// With `byPosition`, a line that is tied to a plane keeps to it. Throws Error past the limits.
    void add(const Picture& frame, std::span<const Mark> lines, bool byPosition);

private:
    void addLine(const Picture& frame, ImageView samples, const Mark& line, int onlyChannel);

    TableWriter writer_;
    std::function<void(const std::string&)> put_;
    Notices& notices_;
};

} // namespace txs::engine
