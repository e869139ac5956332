#pragma once

#include <string>

namespace txs::viewer {

/// The popup that lists the filters by group, and finds them by name or by everyday words.
class FilterPicker {
public:
    /// Below the last item.
    static void open();
    /// Once one is chosen: its name, or what was typed as for `-f`. Otherwise empty.
    std::string draw();

private:
    std::string drawContent();
    std::string drawMatches(bool entered);

    std::string typed_;
    std::size_t chosen_ = 0;
};

} // namespace txs::viewer
