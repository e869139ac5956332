#include "io/regions/yolo_classes.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "core/error.hpp"
#include "io/file.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

ClassNames namesFromLines(std::string_view text) {
    ClassNames names;
    while (!text.empty()) {
        if (const std::string_view line = trimmed(takeLine(text)); !line.empty()) {
            names.emplace(names.size(), line);
        }
    }
    return names;
}

/// Any other YAML file may lie beside a dataset, and is none of our business.
bool mentionsNames(std::string_view text) {
    while (!text.empty()) {
        const std::string_view line = takeLine(text);
        if (trimmed(line.substr(0, line.find(':'))) == "names") {
            return true;
        }
    }
    return false;
}

ClassNames namesFromYaml(const std::string& text, const std::string& path) {
    ClassNames names;
    try {
        const YAML::Node root = mentionsNames(text) ? YAML::Load(text) : YAML::Node();
        if (!root.IsMap() || !root["names"]) {
            return names;
        }
        const YAML::Node list = root["names"];
        for (const auto& item : list) {
            const std::size_t number = list.IsMap() ? item.first.as<std::size_t>() : names.size();
            names[number] = list.IsMap() ? item.second.Scalar() : item.Scalar();
        }
    } catch (const YAML::Exception& error) {
        throw FileError(path, fmt::format("line {}: cannot read the class names ({}); correct it",
                                          error.mark.line + 1, excerpt(error.msg)));
    }
    return names;
}

/// The usual names, then any other YAML file among the first entries, which a folder of labels
/// may have a million of.
std::vector<std::string> classFilesIn(const std::filesystem::path& folder) {
    std::vector<std::string> files;
    std::error_code error;
    std::filesystem::directory_iterator at(folder, error);
    for (int seen = 0; !error && at != decltype(at)() && seen < 1000; at.increment(error), ++seen) {
        const std::string& file = at->path().native();
        if (isAnyOf(extensionOf(file), {".yaml", ".yml"}) && !nameOf(file).starts_with('.')) {
            files.push_back(file);
        }
    }
    std::sort(files.begin(), files.end());
    files.insert(files.begin(), {folder / "classes.txt", folder / "data.yaml",
                                 folder / "dataset.yaml", folder / "obj.names"});
    return files;
}

ClassNames findClassNames(const std::string& labelFolder) {
    constexpr std::uintmax_t largest = 4 << 20;
    std::filesystem::path folder =
        std::filesystem::path(absolutePath(labelFolder + "/file")).parent_path();
    for (int level = 0; level < 3; ++level, folder = folder.parent_path()) {
        for (const std::string& file : classFilesIn(folder)) {
            if (const FileStatus status = lookFor(file);
                status.kind != FileKind::File || status.bytes > largest) {
                continue;
            }
            const std::string text = repairUtf8(decodeText(readFile(file)));
            ClassNames names = extensionOf(file).starts_with(".y") ? namesFromYaml(text, file)
                                                                   : namesFromLines(text);
            if (!names.empty()) {
                return names;
            }
        }
    }
    return {};
}

} // namespace

const ClassNames& ClassFinder::namesFor(const std::string& labelFolder) {
    const std::lock_guard lock(mutex_);
    if (!byFolder_.contains(labelFolder)) {
        byFolder_.emplace(labelFolder, findClassNames(labelFolder));
    }
    return byFolder_[labelFolder];
}

} // namespace txs::io::region_io
