#include "document/settings.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "document/paths.hpp"
#include "io/file.hpp"
#include "io/paths.hpp"

namespace txs::document {
namespace {

constexpr int settingsVersion = 1;
constexpr std::size_t recentFiles = 10;

template <typename AnySettings, typename Visit> void forEachSetting(AnySettings& all, Visit visit) {
    visit("window_width", all.window.width);
    visit("window_height", all.window.height);
    visit("scale", all.scale);
    visit("left_width", all.leftWidth);
    visit("right_width", all.rightWidth);
    visit("plot_height", all.plotHeight);
    visit("left_tab", all.leftTab);
    visit("right_tab", all.rightTab);
    visit("panels", all.panels);
    visit("timings", all.timings);
    visit("names", all.names);
    visit("log_histogram", all.logHistogram);
    visit("snap_to_pixels", all.snapping.pixels);
    visit("snap_to_vertices", all.snapping.vertices);
    visit("recent", all.recent);
}

/// An empty object if the file is missing or is no JSON object.
nlohmann::json readObject(const std::string& path) {
    try {
        nlohmann::json json = nlohmann::json::parse(io::readFile(path), nullptr, false);
        return json.is_object() ? std::move(json) : nlohmann::json::object();
    } catch (const FileError&) {
        return nlohmann::json::object();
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
    nlohmann::json json = readObject(path);
    if (json["version"] != settingsVersion) {
        return {};
    }
    try {
        Settings settings;
        forEachSetting(settings, [&](const char* key, auto& to) { to = json.value(key, to); });
        return settings;
    } catch (const nlohmann::json::type_error&) {
        return {};
    }
}

void writeSettings(const std::string& path, const Settings& settings) {
    const nlohmann::json stored = std::move(readObject(path)["version"]);
    if (stored.is_number() && stored > settingsVersion) {
        return;
    }
    nlohmann::json json{{"version", settingsVersion}};
    forEachSetting(settings, [&](const char* key, const auto& from) { json[key] = from; });
    makeFolders(folderOf(path));
    io::writeFile(path, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

} // namespace txs::document
