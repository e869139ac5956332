#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/regions/yolo/classes.hpp"

namespace txs::io::region_io {

/// The classes of a folder of YOLO labels. New names get new numbers, so the labels that are there
/// keep their meaning.
class YoloClassList {
public:
    /// `inPlace` adds to the list that the folder uses, wherever that is. Otherwise the whole list
    /// goes to the folder's own classes.txt.
    explicit YoloClassList(const std::string& folder, bool inPlace = true);

    /// As a list holds it.
    static std::string oneLine(std::string_view name);

    [[nodiscard]] std::vector<std::string> names() const;
    /// A new name gets the number that is `wanted`, if that is past the list's end and still free.
    /// Throws Error if the set has no list to add it to.
    std::size_t numberOf(const std::string& name, std::optional<std::size_t> wanted = {});
    [[nodiscard]] bool isListed(std::size_t number) const { return number < firstNew(); }

    [[nodiscard]] bool hasGrown() const { return !added_.empty(); }
    [[nodiscard]] std::set<std::string> addedNames() const;
    [[nodiscard]] const std::string& path() const { return path_; }
    /// Of the file with the new names. Throws FileError.
    [[nodiscard]] std::string bytes() const;

private:
    [[nodiscard]] std::size_t firstNew() const;
    [[nodiscard]] std::string grownYaml(std::string text) const;

    bool inPlace_;
    /// The names came from the file at `path_`.
    bool extends_ = false;
    ClassNames names_;
    std::string path_;
    std::map<std::string, std::size_t> numbers_;
    ClassNames added_;
};

} // namespace txs::io::region_io
