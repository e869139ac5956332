#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/regions/region_file.hpp"

/// What writing needs to know of the label files that are on disk.
namespace txs::io::region_io {

/// The files in and under a folder that may hold an image's labels, in order. Images count only if
/// there is nothing else.
std::vector<std::string> labelFilesIn(const std::string& folder, std::size_t most = SIZE_MAX);

/// One image's file. An empty `.txt` file is YOLO's way to say that there is nothing.
RegionSet readLabelFile(const std::string& file, const RegionTarget& target, RegionOptions options);
/// The same for its names and format alone, when no image is at hand.
RegionSet readAtAnySize(const std::string& file, RegionOptions options);
/// YOLO's list of classes, then the other names in use, of which it stops at 10,000.
std::vector<std::string> classesIn(std::span<const RegionSet> sets);

/// A folder of per-image files, as its first files show it.
class LabelFolder {
public:
    LabelFolder(std::string path, const RegionOptions& options,
                const RegionFormat* ifEmpty = nullptr);

    /// Of most of its files. An empty folder gets `ifEmpty`, or YOLO if a list of classes is near,
    /// or else LabelMe.
    [[nodiscard]] const RegionFormat* format() const { return format_; }
    /// Whether any of them gives its regions frames.
    [[nodiscard]] bool followsFrames() const { return followsFrames_; }
    [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }
    /// Where the first labels of an image go. It is no file that exists or is `taken`.
    [[nodiscard]] std::string
    newFileFor(const std::string& image,
               const std::function<bool(const std::string&)>& taken) const;
    /// A PNG with no labels, and samples and a palette like those of the folder's own.
    [[nodiscard]] std::string blankLabelImage(Size size) const;

private:
    std::string path_;
    const RegionFormat* format_ = nullptr;
    bool followsFrames_ = false;
    /// A file in that format.
    std::string example_;
    std::vector<std::string> classes_;
};

} // namespace txs::io::region_io
