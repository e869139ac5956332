#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/shared_regions.hpp"
#include "io/regions/region_file.hpp"

namespace txs::io {

namespace region_io {
class Spool;
}

/// Differs once the file has been changed or replaced. It is 0 while there is no such file.
std::uint64_t fileStamp(const std::string& path);

/// One image's labels as they were first read. Edits are saved as changes to these, so a region's
/// `origin` stays good through any number of saves, and a region that undo brings back is whole.
struct ImageLabels {
    RegionTarget target{};
    /// With no regions if the image has no labels yet. `from.file` is where they will be saved.
    std::shared_ptr<const RegionSet> set{};
    /// The bytes of that file, unless it is COCO or is yet to be made.
    std::shared_ptr<const region_io::Spool> original{};
    std::uint64_t stamp = 0;
};

/// All that an image has, after some edits.
struct Edition {
    SharedRegions regions{};
    std::vector<Mark> marks{};
};

struct SavedLabels {
    std::vector<std::string> files{};
    std::vector<std::string> backups{};
    /// A line for each thing that the format could not hold as it was drawn.
    std::vector<std::string> notices{};
    /// They were label images, so their regions are now those that they read as.
    bool repainted = false;
};

/// A region file or folder that is being edited. Threads may share one, and only the calls that say
/// so wait for the disk. Every failure is a FileError.
class LabelSet {
public:
    /// Reads the disk. A folder with no files gets `ifEmpty`, if that is given.
    explicit LabelSet(const std::string& path, const RegionOptions& options = {},
                      const RegionFormat* ifEmpty = nullptr);
    ~LabelSet();

    [[nodiscard]] const std::string& path() const;
    /// If not, one set of regions serves every image.
    [[nodiscard]] bool isPerImage() const;
    /// A label stack, or regions that keep to frames. Frames then count as images.
    [[nodiscard]] bool isPerFrame() const;
    /// The same for all targets that share their regions. Where `isPerFrame`, it starts with the
    /// frame.
    [[nodiscard]] std::string keyOf(const RegionTarget& target) const;
    /// Empty if `save` can work. Otherwise a line that says what to do instead.
    [[nodiscard]] std::string whyReadOnly() const;
    /// Such as "COCO". Empty if it is read only.
    [[nodiscard]] std::string_view formatName() const;
    /// Whether lines and points are written back too. If not, `save` refuses any change to them.
    [[nodiscard]] bool holdsLines() const;
    /// The rule to give a new region, so that it is saved as it was drawn.
    [[nodiscard]] FillRule rule() const;
    /// The set's list of classes, or else the names in use; then any new names in the edits.
    [[nodiscard]] std::vector<std::string> classes() const;

    /// Reads the disk, unless the image has been edited: then it is the pointer that `edit` got.
    std::shared_ptr<const ImageLabels> read(const RegionTarget& target);
    /// The image's regions, with any edits.
    [[nodiscard]] SharedRegions regionsOf(const ImageLabels& image) const;
    [[nodiscard]] std::vector<Mark> marksOf(const ImageLabels& image) const;
    /// All the regions that the image has now. Those without an origin are new, and so is the
    /// second of two that share one. Likewise its marks, which stay unless they are given.
    void edit(std::shared_ptr<const ImageLabels> image, SharedRegions regions,
              std::optional<std::vector<Mark>> marks = {});

    /// Whether its regions differ from those last read or saved. Hiding one is no change.
    [[nodiscard]] bool isUnsaved(const std::string& imagePath) const;
    [[nodiscard]] std::vector<RegionTarget> unsavedImages() const;
    /// Each image's own regions, with the edits made so far and no later ones. An image that has
    /// no labels fails, as it does for a command.
    [[nodiscard]] std::shared_ptr<RegionSource> snapshot() const;

    /// The files that `save` would write, and that something else has changed since they were read.
    /// Ask before saving: the unsaved images then get the regions that they have here. The other
    /// images of a COCO file stay as they are on disk. Reads the disk.
    [[nodiscard]] std::vector<std::string> changedOnDisk() const;
    /// Writes the unsaved images, each file atomically. What was there is kept as NAME.bak the
    /// first time, and whenever something else has changed it. Editing may go on meanwhile.
    /// A label image's regions then become those that it reads as.
    SavedLabels save();

    /// The unsaved edits, for crash recovery, as text that can be kept anywhere.
    [[nodiscard]] std::string unsavedText() const;
    /// Opens the set that the text names, with its edits. `options` gives only `notice`.
    static std::shared_ptr<LabelSet> recover(std::string_view text,
                                             const RegionOptions& options = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace txs::io
