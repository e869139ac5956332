#include "io/regions/yolo/classes.hpp"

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
bool describesSet(std::string_view text) {
    while (!text.empty()) {
        const std::string_view line = takeLine(text);
        if (isAnyOf(trimmed(line.substr(0, line.find(':'))), {"names", "kpt_shape"})) {
            return true;
        }
    }
    return false;
}

YoloSet setFromYaml(std::string text, const std::string& path) {
    // yaml-cpp does not take a lone carriage return for the end of a line.
    if (text.find('\n') == std::string::npos) {
        std::ranges::replace(text, '\r', '\n');
    }
    YoloSet set;
    ClassNames& names = set.names;
    try {
        const YAML::Node root = describesSet(text) ? YAML::Load(text) : YAML::Node();
        if (!root.IsMap()) {
            return set;
        }
        if (const YAML::Node shape = root["kpt_shape"]; shape && !shape.IsNull()) {
            set.keypointSize = shape[1].as<std::size_t>();
            set.keypointNumbers = shape[0].as<std::size_t>() * set.keypointSize;
            set.partners = root["flip_idx"].as<std::vector<std::size_t>>(set.partners);
        }
        const YAML::Node list = root["names"];
        for (const auto& item : list) {
            const std::size_t number = list.IsMap() ? item.first.as<std::size_t>() : names.size();
            names[number] = list.IsMap() ? item.second.Scalar() : item.Scalar();
        }
    } catch (const YAML::Exception& error) {
        throw FileError(
            path, fmt::format("line {}: cannot read its classes or keypoints ({}); correct it",
                              error.mark.line + 1, excerpt(error.msg)));
    }
    return set;
}

/// The usual names, then those in another letter case and any other YAML file among the first
/// entries, which a folder of labels may have a million of.
std::vector<std::string> classFilesIn(const std::filesystem::path& folder) {
    std::vector<std::string> files;
    std::error_code error;
    std::filesystem::directory_iterator at(folder, error);
    for (int seen = 0; !error && at != decltype(at)() && seen < 1000; at.increment(error), ++seen) {
        const std::string& file = at->path().native();
        const bool list = isAnyOf(nameOf(file), {"classes.txt", "obj.names"});
        if (list ||
            (isAnyOf(extensionOf(file), {".yaml", ".yml"}) && !nameOf(file).starts_with('.'))) {
            files.push_back(file);
        }
    }
    std::sort(files.begin(), files.end());
    files.insert(files.begin(), {folder / "classes.txt", folder / "data.yaml",
                                 folder / "dataset.yaml", folder / "obj.names"});
    return files;
}

/// A list of names comes first, but the YAML file further up may still give the keypoints.
YoloSet findYoloSet(const std::string& labelFolder, std::string& doubt) {
    YoloSet listed;
    constexpr std::uintmax_t largest = 4 << 20;
    std::filesystem::path folder =
        std::filesystem::path(absolutePath(labelFolder + "/file")).parent_path();
    for (int level = 0; level < 3; ++level, folder = folder.parent_path()) {
        for (const std::string& file : classFilesIn(folder)) {
            if (const FileStatus status = lookFor(file);
                status.kind != FileKind::File || status.bytes > largest) {
                continue;
            }
            const std::string text =
                asUnicode(decodeText(readFile(file)), [&](const std::string& line) {
                    doubt = fmt::format("{}: {}", file, line);
                });
            if (!extensionOf(file).starts_with(".y")) {
                listed = listed.names.empty() ? YoloSet{namesFromLines(text), 0, file} : listed;
            } else if (listed.names.empty() || text.find("kpt_shape") != std::string::npos) {
                if (YoloSet set = setFromYaml(text, file);
                    !set.names.empty() || set.keypointNumbers > 0) {
                    set.namesFile =
                        set.names.empty() || !listed.names.empty() ? listed.namesFile : file;
                    set.names = listed.names.empty() ? set.names : listed.names;
                    return set;
                }
            }
        }
    }
    return listed;
}

} // namespace

const YoloSet& ClassFinder::setFor(const std::string& labelFolder) {
    const std::lock_guard lock(mutex_);
    if (!byFolder_.contains(labelFolder)) {
        std::string doubt;
        const YoloSet& set = byFolder_[labelFolder] = findYoloSet(labelFolder, doubt);
        if (notice_ && !set.namesFile.empty() && doubt.starts_with(set.namesFile + ": ")) {
            notice_(doubt);
        }
    }
    return byFolder_[labelFolder];
}

} // namespace txs::io::region_io
