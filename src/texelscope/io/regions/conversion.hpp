#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/regions/coco_save.hpp"

namespace txs::io::region_io {

/// Writes the regions of any number of images as new files. Every failure is a FileError.
class Conversion {
public:
    /// `path` is the COCO file, or else is for messages.
    Conversion(std::string path, RegionFormat format, std::vector<std::string> classes);

    /// `file` is the image's own, and `imageName` is its name in a COCO file. If the regions are
    /// `asRead` from a file of the same format, that file is copied with all that it holds.
    void add(const std::string& file, const std::string& imageName, const RegionSet& set,
             bool asRead);
    /// A line for each kind of thing that was lost.
    std::vector<std::string> finish();

private:
    [[nodiscard]] bool canCopy(const std::string& file, const RegionSet& set) const;
    /// Gives a class one number in every folder that is written.
    void listClasses(const RegionSet& set, bool copying);

    std::string path_;
    RegionFormat format_;
    Writing writing_;
    std::set<std::string> listed_;
    std::set<std::string> sourceFolders_;
    std::optional<CocoWriter> coco_;
    std::set<std::string> unread_;
};

} // namespace txs::io::region_io
