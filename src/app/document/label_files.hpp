#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/labels/label_set.hpp"

namespace txs::document {

/// One frame's labels as they were first read, from each file. Null where that failed.
struct FrameLabels {
    io::RegionTarget target{};
    std::vector<std::shared_ptr<const io::ImageLabels>> read{};
};

/// The region files and folders that are open together, such as a data set's truth and a model's
/// results. A region's `origin` says which it came from, and its edits go back there. New regions
/// go to the first.
class LabelFiles {
public:
    using Sets = std::vector<std::shared_ptr<io::LabelSet>>;

    /// There is at least one. The lines are kept if it `leavesLinesLoose`.
    explicit LabelFiles(Sets sets, std::vector<Mark> lines = {});

    /// Throws FileError if it is open already.
    void add(std::shared_ptr<io::LabelSet> set);
    [[nodiscard]] const Sets& sets() const { return sets_; }
    [[nodiscard]] const std::shared_ptr<io::LabelSet>& first() const { return sets_.front(); }
    /// Those that may hold regions, which is all but the folder of lines.
    [[nodiscard]] std::vector<std::string> paths() const;
    [[nodiscard]] bool isPerImage() const;
    [[nodiscard]] bool isPerFrame() const;
    /// The same for all targets that share their labels.
    [[nodiscard]] std::string keyOf(const io::RegionTarget& target) const;

    /// Reads the disk. `failed` is told of each file that cannot be read, and may throw.
    [[nodiscard]] FrameLabels read(const io::RegionTarget& target,
                                   const std::function<void(const Error&)>& failed) const;
    /// Its regions and marks, with any edits.
    [[nodiscard]] io::Edition contentsOf(const FrameLabels& frame) const;
    /// Takes all that the frame has now. Throws FileError if some of it has no file to go to.
    void edit(const FrameLabels& frame, io::Edition now);

    [[nodiscard]] bool isUnsaved(const std::string& imagePath) const;
    /// Each of them once.
    [[nodiscard]] std::vector<io::RegionTarget> unsavedImages() const;
    /// With the edits so far. An image that has yet to be labelled has no regions, and is no
    /// failure.
    [[nodiscard]] std::shared_ptr<io::RegionSource> snapshot() const;

    // A new line goes to a file that holds lines. Without one, it waits in the first if that is of
    // separate images, and else it is loose: it serves every frame, and is a project's to keep.

    [[nodiscard]] bool leavesLinesLoose() const;
    [[nodiscard]] bool hasWaitingLines() const;
    void dropWaitingLines();
    /// Where the lines of such a set are kept, beside it, as LabelMe.
    [[nodiscard]] std::string linesFolder() const;
    /// Opens that folder, if it is there and the set holds no lines. Throws FileError.
    void openLines(const io::RegionOptions& options);
    /// Makes the folder, and moves the waiting lines to it as unsaved edits. Throws FileError.
    void houseWaitingLines(const io::RegionOptions& options);

private:
    /// The place of the file that takes new lines, or the number of files if there is none.
    [[nodiscard]] std::size_t homeOfLines() const;
    using TakeLines = std::function<void(const io::RegionTarget&, const std::vector<Mark>&)>;
    void takeWaitingLines(const TakeLines& take);

    Sets sets_;
    std::vector<Mark> loose_;
};

} // namespace txs::document
