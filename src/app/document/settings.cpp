#include "document/settings.hpp"

#include <cmath>
#include <functional>
#include <utility>

#include "core/error.hpp"
#include "document/paths.hpp"
#include "io/file.hpp"
#include "io/json.hpp"
#include "io/paths.hpp"
#include "io/text.hpp"

namespace txs::document {
namespace {

constexpr int settingsVersion = 2;
constexpr std::size_t recentFiles = 10;

template <typename AnySettings, typename Visit> void forEachSetting(AnySettings& all, Visit visit) {
    visit("window_width", all.window.width);
    visit("window_height", all.window.height);
    visit("scale", all.scale);
    visit("left_width", all.leftWidth);
    visit("right_width", all.rightWidth);
    visit("plot_height", all.plotHeight);
    visit("kept_panels", all.keptPanels);
    visit("both_sides", all.bothSides);
    visit("panels", all.panels);
    visit("timings", all.timings);
    visit("names", all.names);
    visit("log_histogram", all.logHistogram);
    visit("snap_to_pixels", all.snapping.pixels);
    visit("snap_to_vertices", all.snapping.vertices);
    visit("recent", all.recent);
    visit("columns", all.columns);
}

void readSetting(io::JsonValue from, bool& to) {
    to = from.boolean(to);
}
void readSetting(io::JsonValue from, int& to) {
    to = from.integer();
}
void readSetting(io::JsonValue from, float& to) {
    const double value = from.number();
    to = std::abs(value) < 1e9 ? static_cast<float>(value) : to;
}
void readSetting(io::JsonValue from, std::vector<std::string>& to) {
    to.clear();
    for (const io::JsonValue item : from) {
        to.push_back(item.text());
    }
}

template <typename Value> io::Json settingJson(const Value& value) {
    return value;
}
io::Json settingJson(const std::vector<std::string>& list) {
    return io::Json::listOf(list, std::identity(), io::Json::Layout::LineEach);
}

/// Version 1 always had a column of tabs on each side. What the user changed of that is kept.
void migrateTabs(const io::JsonObject& root, Settings& settings) {
    for (const auto& [key, usual] : {std::pair("right_tab", "Regions"), {"left_tab", "Filters"}}) {
        if (root.has(key) && root[key].text() != usual) {
            settings.keptPanels.push_back(root[key].text());
        }
    }
    settings.bothSides = settings.leftWidth > 0;
}

struct StoredSettings {
    double version = 0;
    Settings settings{};
};

/// The defaults if the file is missing, broken or of another version.
StoredSettings readStoredSettings(const std::string& path) {
    try {
        const io::JsonDocument json(io::decodeText(io::readFile(path)));
        const io::JsonObject root(json.root());
        StoredSettings stored{root["version"].number()};
        if (stored.version != 1 && stored.version != settingsVersion) {
            return stored;
        }
        forEachSetting(stored.settings, [&](const char* key, auto& to) {
            if (root.has(key)) {
                readSetting(root[key], to);
            }
        });
        if (stored.version == 1) {
            migrateTabs(root, stored.settings);
        }
        return stored;
    } catch (const Error&) {
        return {};
    }
}

} // namespace

void Settings::addRecent(const std::string& path) {
    const std::string whole = io::absolutePath(path);
    std::erase(recent, whole);
    recent.insert(recent.begin(), whole);
    recent.resize(std::min(recent.size(), recentFiles));
}

std::string settingsPath() {
    return configFolder() + "/settings.json";
}

Settings readSettings(const std::string& path) {
    return readStoredSettings(path).settings;
}

void writeSettings(const std::string& path, const Settings& settings) {
    if (readStoredSettings(path).version > settingsVersion) {
        return;
    }
    io::Json::Members members{{"version", settingsVersion}};
    forEachSetting(settings, [&](const char* key, const auto& from) {
        members.emplace_back(key, settingJson(from));
    });
    makeFolders(folderOf(path));
    io::writeFile(path, io::jsonFile(members));
}

} // namespace txs::document
