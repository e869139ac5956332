#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/region.hpp"
#include "core/region_recipe.hpp"

namespace txs::io {

/// See format.hpp.
struct RegionFormat;
namespace region_io {
struct LabelMove;
}

/// What a run of bare numbers is: x,y,x,y,..., or a box as xywh, xyxy or cxcywh.
enum class NumberLayout : std::uint8_t { Polygon, CornerAndSize, Corners, CentreAndSize };

struct RegionOptions {
    /// Overrides each format's own rule.
    std::optional<FillRule> rule{};
    /// Scale regions that were saved for another image size, rather than refuse them.
    bool rescale = false;
    /// Gets one line that names the file, such as the count of shapes that have no area.
    std::function<void(const std::string&)> notice{};
    /// Fill in what only writing needs: Provenance's texts and `unread`.
    bool forWriting = false;
    /// Settles it where a YOLO file, a table or a JSON list does not say.
    std::optional<NumberLayout> numbers{};
    /// A table's titles, in place of its own. "-" passes over a column.
    std::vector<std::string> columns{};
    /// Vertices are fractions of the image's width and height.
    bool fractions = false;
    /// An input may take the regions of a name in another folder.
    bool ignoreFolders = false;
    /// The caller takes the lines and points too, so no notice says that they are passed over.
    bool usesMarks = false;
    /// A region that is tied to a plane of a stack keeps to it.
    bool positions = false;
    /// The most that a large file is read with. 0 means every core.
    int threads = 0;
};

/// The image that regions are wanted for. Any field may be unknown.
struct RegionTarget {
    std::string imagePath{};
    std::optional<Size> size{};
    /// One of so many frames. With 0 of them, the regions are wanted for no frame in particular:
    /// those that keep to some frames then all come, each with its frames.
    std::size_t frame = 0;
    std::size_t frames = 0;
    /// As COCO knows it. A results file goes by this, and any other if there is no path.
    std::string imageId{};
};

/// Where a set of regions was read, and what else is there.
struct Provenance {
    std::string file{};
    const RegionFormat* format = nullptr;
    /// Edits cannot be saved to this file, whatever its format can do.
    bool readOnly = false;
    /// The image size that the file states.
    std::optional<Size> imageSize{};
    /// In a file of many images: the image's id, and the text of each of its annotations.
    std::string entry{};
    std::vector<std::string> records{};
    /// The text of the image's own record, and of the file without any images or annotations.
    std::string imageRecord{};
    std::shared_ptr<const std::string> shell{};
    /// What the file holds that no region does, such as "keypoints".
    std::set<std::string> unread{};
    /// If the regions have followed their image's pixels since.
    std::shared_ptr<const region_io::LabelMove> move{};
};

struct RegionSet {
    std::vector<Region> regions{};
    /// The target's size if it was given, or else the size that the file states.
    std::optional<Size> imageSize{};
    /// Likewise the image's name. A set that serves many images names the first that asked.
    std::string imagePath{};
    std::vector<Mark> marks{};
    Provenance from{};
    /// Some regions keep to their own planes, which engine::regionsOn sees to.
    bool byPosition = false;
    /// That of its own file, which in a folder of projects differs from image to image.
    RegionRecipe recipe{};

    /// Among one frame's regions: the only channel that this one applies to, if it keeps to one.
    [[nodiscard]] std::optional<std::size_t> channelOf(std::size_t region) const {
        const int channel = byPosition ? regions[region].position.c : 0;
        return channel > 0 ? std::optional(static_cast<std::size_t>(channel - 1)) : std::nullopt;
    }
};

/// A per-image source has nothing for the image, which is how an image with no labels yet is told
/// from a failure.
class Unlabelled : public FileError {
public:
    using FileError::FileError;
};

/// A region file of any format, a project, or a folder of per-image files.
/// Every failure is a FileError. Threads may share one.
class RegionSource {
public:
    virtual ~RegionSource() = default;
    /// While the answer is the same, so is the pointer: callers keep their masks by it.
    virtual std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) = 0;
    /// What engine::regionsOn is to make of them, in each frame.
    [[nodiscard]] virtual const RegionRecipe& recipe() const {
        static const RegionRecipe none;
        return none;
    }
    /// Whether each image has regions of its own.
    [[nodiscard]] virtual bool isPerImage() const { return false; }
    /// Whether each frame has, as with a label stack, objects or tracks.
    [[nodiscard]] virtual bool isPerFrame() const { return followsFrames() || !recipe().empty(); }
    /// Whether that is because its file gives regions a frame or a track.
    [[nodiscard]] virtual bool followsFrames() const { return false; }
    /// For a file that covers many images: each of them, in the file's order.
    [[nodiscard]] virtual std::vector<RegionTarget> images() const { return {}; }
    /// Of such a file, if its format is written.
    [[nodiscard]] virtual const RegionFormat* setFormat() const { return nullptr; }
    /// The classes that such a file lists.
    [[nodiscard]] virtual std::vector<std::string> classes() const { return {}; }
    /// The id of each of those, if the file gives them one.
    [[nodiscard]] virtual std::vector<std::string> classIds() const { return {}; }
    /// The id 0 is a class like any other, as in YOLO, and not the background or a heading.
    [[nodiscard]] virtual bool countsClassesFromZero() const { return false; }
};

/// Recognises the format by content.
std::unique_ptr<RegionSource> openRegions(const std::string& path,
                                          const RegionOptions& options = {});

/// The same for a file's content held in memory, such as the clipboard's. `name` is for messages.
std::unique_ptr<RegionSource> openRegionBytes(std::string bytes, const std::string& name,
                                              const RegionOptions& options = {});

/// Regions in memory, of which each frame gets its own. Null if none of them keeps to some frames.
std::unique_ptr<RegionSource> openFramedSet(const RegionSet& set);

/// A mask image or `.dat` file as one region, named by the file's stem. Non-zero is inside.
std::unique_ptr<RegionSource> openMask(const std::string& path, const RegionOptions& options = {});

/// Keeps the vertices or, with `keepPixels`, traces those that the format's rule would give other
/// pixels. Returns one line for each thing that was lost.
std::vector<std::string> writeRegions(const std::string& path, const RegionFormat& format,
                                      const RegionSet& regions, bool keepPixels = false);

} // namespace txs::io
