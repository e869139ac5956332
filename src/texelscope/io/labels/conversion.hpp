#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "io/labels/staged_files.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {

/// Writes the regions of any number of images as new files, none before `finish`. Every failure is
/// a FileError.
class Conversion {
public:
    /// `path` is the one file that is written, or else their folder.
    Conversion(std::string path, const RegionFormat& format, Writing writing);
    Conversion(const Conversion&) = delete;
    Conversion& operator=(const Conversion&) = delete;

    /// `file` is the image's own, and `imageName` is its name in a file of many. If `whole` is
    /// given, the set is all or some of it, as it was read. A file in the same format is then
    /// copied with all else that it holds.
    void add(const std::string& file, const std::string& imageName,
             std::shared_ptr<const RegionSet> set, const std::shared_ptr<const RegionSet>& whole);
    /// A line for each kind of thing that was lost or replaced.
    std::vector<std::string> finish();

private:
    [[nodiscard]] bool canCopy(const std::string& file, const RegionSet& set);
    /// Gives a class one number in every folder that is written.
    void listClasses(const RegionSet& set);
    /// ultralytics drops every polygon of a set in which one file has boxes. So such a file is
    /// staged as polygons too, which it becomes if any other has one.
    void stageAsPolygons(const std::string& file, const RegionSet& set);
    /// For a format that has no frames.
    [[nodiscard]] std::shared_ptr<const RegionSet>
    withoutFrames(std::shared_ptr<const RegionSet> set) const;
    /// `whole` is null unless its file is copied.
    void write(const std::string& file, const std::shared_ptr<const RegionSet>& set,
               const std::shared_ptr<const RegionSet>& whole, const Put& put);
    /// Starts `path_` as a file.
    Put openOwnFile();

    std::string path_;
    const RegionFormat& format_;
    Writing writing_;
    std::unique_ptr<SetWriter> many_;
    StagedFiles files_;
    std::optional<AtomicFile> own_;
    bool sawPolygons_ = false;
    ClassFinder finder_;
    std::set<std::string> listed_;
    std::set<std::string> sourceFolders_;
    std::set<std::string> unread_;
};

} // namespace txs::io::region_io
