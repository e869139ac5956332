#include "io/regions/yolo/class_list.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "core/error.hpp"
#include "io/paths.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/text_patch.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {

YoloClassList::YoloClassList(const std::string& folder, bool inPlace) : inPlace_(inPlace) {
    YoloSet set = ClassFinder().setFor(folder);
    names_ = std::move(set.names);
    path_ = inPlace ? set.namesFile : folder + "/classes.txt";
    extends_ = !set.namesFile.empty() && absolutePath(path_) == set.namesFile;
    for (const auto& [number, name] : names_) {
        numbers_.try_emplace(oneLine(name), number);
    }
}

std::string YoloClassList::oneLine(std::string_view name) {
    std::string line = std::string(trimmed(name));
    std::replace_if(
        line.begin(), line.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
    return line.empty() ? "unnamed" : line;
}

std::vector<std::string> YoloClassList::names() const {
    std::vector<std::string> all;
    all.reserve(names_.size() + added_.size());
    for (const auto& [number, name] : names_) {
        all.push_back(name);
    }
    for (const auto& [number, name] : added_) {
        all.push_back(name);
    }
    return all;
}

std::set<std::string> YoloClassList::addedNames() const {
    std::set<std::string> all;
    for (const auto& [number, name] : added_) {
        all.insert(name);
    }
    return all;
}

std::size_t YoloClassList::firstNew() const {
    return names_.empty() ? 0 : names_.rbegin()->first + 1;
}

std::size_t YoloClassList::numberOf(const std::string& name, std::optional<std::size_t> wanted) {
    if (const auto known = numbers_.find(name); known != numbers_.end()) {
        return known->second;
    }
    // That is how a class with no name is read.
    if (inPlace_ && std::to_string(idNumber(name)) == name) {
        return idNumber(name);
    }
    if (path_.empty()) {
        throw Error(fmt::format("the set has no classes.txt or data.yaml to add the class {} to; "
                                "add one, or name the region by its class number",
                                excerpt(name)));
    }
    if (firstNew() > 1'000'000) {
        throw Error("the class numbers beside it are too large to add to; write elsewhere");
    }
    // Each number below it takes a line.
    constexpr std::size_t largestWanted = 9999;
    const bool free =
        wanted && *wanted <= largestWanted && !isListed(*wanted) && !added_.contains(*wanted);
    const std::size_t number = free             ? *wanted
                               : added_.empty() ? firstNew()
                                                : added_.rbegin()->first + 1;
    added_[number] = name;
    return numbers_[name] = number;
}

/// yaml-cpp would drop the comments if it wrote the file, so it only finds the places.
std::string YoloClassList::grownYaml(std::string text) const {
    const auto placeOf = [](const YAML::Node& node) {
        return static_cast<std::size_t>(node.Mark().pos);
    };
    const YAML::Node root = YAML::Load(text);
    const YAML::Node list = root["names"];
    std::size_t last = 0;
    for (const auto& item : list) {
        last = list.IsMap() ? placeOf(item.first) : placeOf(item);
    }
    const bool flow = list.Style() == YAML::EmitterStyle::Flow;
    std::size_t end = std::min(text.find_first_of("\r\n", last), text.size());
    std::string lead = ", ";
    if (flow) {
        const std::size_t closer =
            text.find(list.IsMap() ? '}' : ']', last + names_.rbegin()->second.size());
        end = text.find_last_not_of(" \t\r\n,", closer - 1) + 1;
    } else {
        const std::size_t line = text.rfind('\n', last) + 1;
        lead =
            (text.find('\r') == std::string::npos ? "\n" : "\r\n") + text.substr(line, last - line);
    }
    std::string more;
    std::size_t count = firstNew();
    for (const auto& [number, name] : added_) {
        more += lead + (list.IsMap() ? fmt::format("{}: ", count) : "") + Json(name).text();
        ++count;
    }
    text.insert(end, more);
    if (const YAML::Node grown = YAML::Load(text); grown["nc"]) {
        text.replace(placeOf(grown["nc"]), grown["nc"].Scalar().size(), std::to_string(count));
    }
    if (YAML::Load(text)["names"].size() != names_.size() + added_.size()) {
        throw YAML::Exception({}, {});
    }
    return text;
}

std::string YoloClassList::bytes() const {
    // A class with no name is listed by its number, as it is read.
    const auto linesFrom = [&](std::size_t first, std::string_view ending) {
        std::string text;
        for (std::size_t number = first; number <= added_.rbegin()->first; ++number) {
            const ClassNames& names = isListed(number) ? names_ : added_;
            text.append(names.contains(number) ? oneLine(names.at(number)) : std::to_string(number))
                .append(ending);
        }
        return text;
    };
    if (!inPlace_ && !extends_) {
        return linesFrom(0, "\n");
    }
    return withText(readFile(path_), [&](std::string_view old) {
        std::string text(old);
        if (extensionOf(path_).starts_with(".y")) {
            try {
                return grownYaml(text);
            } catch (const YAML::Exception&) {
                throw FileError(
                    path_,
                    fmt::format(
                        "cannot add the class {} to its names; add it by hand, and save again",
                        excerpt(added_.begin()->second)));
            }
        }
        const std::string_view ending = text.find('\r') == std::string::npos ? "\n" : "\r\n";
        text += text.empty() || text.ends_with('\n') ? "" : ending;
        return text + linesFrom(firstNew(), ending);
    });
}

} // namespace txs::io::region_io
