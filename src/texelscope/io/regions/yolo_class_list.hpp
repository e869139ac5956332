#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "io/regions/yolo_classes.hpp"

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
    /// Throws Error if the name is new and the set has no list to add it to.
    std::size_t numberOf(const std::string& name);

    [[nodiscard]] bool hasGrown() const { return !added_.empty(); }
    [[nodiscard]] const std::string& path() const { return path_; }
    /// Of the file with the new names. Throws FileError.
    [[nodiscard]] std::string bytes() const;

private:
    [[nodiscard]] std::size_t firstNew() const;
    [[nodiscard]] std::string grownYaml(std::string text) const;

    bool inPlace_;
    ClassNames names_;
    std::string path_;
    std::map<std::string, std::size_t> numbers_;
    std::vector<std::string> added_;
};

} // namespace txs::io::region_io
