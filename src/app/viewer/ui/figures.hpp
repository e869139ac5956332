#pragma once

#include <optional>

#include "viewer/ui/widgets.hpp"

namespace txs::viewer::ui {

/// Gives figures that stand together one number of decimals, so that their points line up.
class Decimals {
public:
    /// The largest gets that many significant digits.
    explicit Decimals(int digits = 4) : digits_(digits) {}

    void note(double value);
    /// One that those decimals would round away is given in brief instead.
    [[nodiscard]] std::string text(double value) const;

private:
    int digits_;
    double largest_ = 0;
    bool whole_ = true;
};

/// Rows of figures, each with a name.
struct Figures {
    struct Cell {
        std::string text{};
        ImU32 color = color::text;
        std::string tip{};
    };
    struct Row {
        std::string name{};
        std::vector<Cell> cells{};
        std::string tip{};
        /// A square of this colour before the name, unless it is 0.
        ImU32 swatch = 0;
        bool selected = false;
    };

    std::string title{};
    std::vector<std::string> headers{};
    std::vector<Row> rows{};
};

/// Columns never touch: those that the width cannot hold go into a further block below, and a long
/// name gets a line of its own. Returns the row that has just been clicked, if any.
std::optional<std::size_t> drawFigures(const Figures& figures);

/// How many columns of these widths go into each block, so that the blocks are few and even.
std::size_t columnsPerBlock(std::span<const float> widths, float room);

} // namespace txs::viewer::ui
