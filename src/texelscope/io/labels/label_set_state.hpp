#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "io/file.hpp"
#include "io/labels/edited_source.hpp"
#include "io/labels/label_files.hpp"
#include "io/regions/coco/save.hpp"

namespace txs::io {
namespace region_io {

/// What one save did to YOLO's list of classes.
struct GrownClassList {
    std::string file{};
    std::string before{};
    std::string after{};
    std::set<std::string> names{};
};

} // namespace region_io

struct LabelSet::State {
    std::string path;
    RegionOptions options;
    std::shared_ptr<region_io::CurrentSource> disk =
        std::make_shared<region_io::CurrentSource>(path, options);
    std::optional<region_io::LabelFolder> folder{};
    region_io::Owner owner = region_io::Owner::Nothing;
    const RegionFormat* format = nullptr;
    std::vector<std::string> classes{};

    /// Guards `edits`, `stamps` and `lastCopy`.
    std::mutex mutex{};
    region_io::EditedImages edits{};
    /// Of each edited image's file, when it was last read or saved.
    std::map<std::string, std::uint64_t> stamps{};
    /// Of the file that was read last, which a large one is too slow to make at each read.
    struct Copy {
        std::string file{};
        std::uint64_t stamp = 0;
        std::shared_ptr<const region_io::Spool> bytes{};
    } lastCopy{};

    /// Guards the rest, through a whole save.
    std::mutex saving{};
    std::set<std::string> backedUp{};
    region_io::CocoSaves cocoSaves{};
    /// In the order of the saves.
    std::vector<region_io::GrownClassList> grownLists{};

    region_io::EditedImages unsaved() {
        const std::lock_guard lock(mutex);
        region_io::EditedImages found;
        std::copy_if(edits.begin(), edits.end(), std::inserter(found, found.end()),
                     [](const auto& edit) { return edit.second.unsaved; });
        return found;
    }

    bool isChangedOnDisk(const std::string& file) {
        const std::uint64_t now = fileStamp(file);
        const std::lock_guard lock(mutex);
        const auto known = stamps.find(file);
        return known != stamps.end() && known->second != now;
    }

    void readFromDisk(ImageLabels& image);
    std::shared_ptr<const region_io::Spool> copyOf(const std::string& file, std::uint64_t stamp);
    void startLabels(ImageLabels& image);

    // These are in label_saving.cpp.
    void replace(const std::string& file, const std::function<void(AtomicFile&)>& write,
                 SavedLabels& saved);
    void put(const std::string& file, const std::string& content, SavedLabels& saved);
    void put(const std::string& file, const region_io::TextPatch& content, SavedLabels& saved);
    /// `painted` is what a label image now reads as.
    void markSaved(const std::string& key, const region_io::EditedImage& written,
                   const RegionSet* painted = nullptr);
    /// The names in all the edited images' files, once these have been saved.
    std::set<std::string> namesOnceSaved(const region_io::EditedImages& images);
    void saveCoco(const region_io::EditedImages& images, region_io::Writing& writing,
                  SavedLabels& saved);
    void saveFiles(const region_io::EditedImages& images, region_io::Writing& writing,
                   SavedLabels& saved);
    void saveStack(const region_io::EditedImages& images, region_io::Writing& writing,
                   SavedLabels& saved);
    void shrinkClassLists(SavedLabels& saved);
};

} // namespace txs::io
