#pragma once

#include <string>
#include <vector>

#include "document/picking.hpp"

namespace txs::document {

/// What the viewer remembers between runs. Lengths are before scaling, and 0 means automatic.
struct Settings {
    Size window{};
    float scale = 0;
    float leftWidth = 0;
    float rightWidth = 0;
    float plotHeight = 0;
    /// The side panels that the user has opened, the latest first.
    std::vector<std::string> keptPanels{};
    /// False hides them all.
    bool panels = true;
    /// The bar in the status line.
    bool timings = true;
    bool names = true;
    bool logHistogram = false;
    Snapping snapping{};
    /// Absolute paths, the latest first.
    std::vector<std::string> recent{};
    /// The region table's, by their names in the catalogue.
    std::vector<std::string> columns{"count", "mean"};
    /// Otherwise the panels share one column, on the right.
    bool bothSides = false;

    void addRecent(const std::string& path);
    bool operator==(const Settings&) const = default;
};

/// Under the XDG config folder.
std::string settingsPath();

/// A file that is missing, broken or of a later version gives the defaults.
Settings readSettings(const std::string& path);

/// Leaves a later version's file alone. Throws FileError.
void writeSettings(const std::string& path, const Settings& settings);

} // namespace txs::document
