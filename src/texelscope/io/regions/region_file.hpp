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
#include "core/object_spec.hpp"
#include "core/region.hpp"

namespace txs::io {

/// Those that are written. A label image is only ever written back.
enum class RegionFormat : std::uint8_t {
    Project,
    LabelMe,
    Coco,
    Yolo,
    GeoJson,
    ImageJ,
    LabelImage
};

/// What a run of bare numbers is: x,y,x,y,..., or a box as xywh, xyxy or cxcywh.
enum class NumberLayout : std::uint8_t { Polygon, CornerAndSize, Corners, CentreAndSize };

struct RegionOptions {
    /// Overrides each format's own rule.
    std::optional<FillRule> rule{};
    /// Scale regions that were saved for another image size, rather than refuse them.
    bool rescale = false;
    /// Gets one line that names the file, such as the count of shapes that have no area.
    std::function<void(const std::string&)> notice{};
    /// Fill in what only writing needs: Provenance's `records` and `unread`.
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
};

/// The image that regions are wanted for. Any field may be unknown.
struct RegionTarget {
    std::string imagePath{};
    std::optional<Size> size{};
    /// One of so many frames. With 0 of them, the regions are wanted for no frame in particular.
    std::size_t frame = 0;
    std::size_t frames = 0;
};

/// Where a set of regions was read, and what else is there.
struct Provenance {
    std::string file{};
    std::optional<RegionFormat> format{};
    /// The image size that the file states.
    std::optional<Size> imageSize{};
    /// In a COCO file, the image's id and the text of each of its annotations.
    std::string entry{};
    std::vector<std::string> records{};
    /// What the file holds that no region does, such as "keypoints".
    std::set<std::string> unread{};
};

struct RegionSet {
    std::vector<Region> regions{};
    /// The target's size if it was given, or else the size that the file states.
    std::optional<Size> imageSize{};
    /// Likewise the image's name. A set that serves many images names the first that asked.
    std::string imagePath{};
    std::vector<Mark> marks{};
    Provenance from{};
    // engine::regionsOn makes one frame's regions of these.
    /// To be found in each frame, after `regions`.
    std::optional<ObjectSpec> objects{};
    /// Some regions keep to their own planes.
    bool byPosition = false;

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
    /// Whether each image has regions of its own.
    [[nodiscard]] virtual bool isPerImage() const { return false; }
    /// Whether each frame has, as with a label stack or objects.
    [[nodiscard]] virtual bool isPerFrame() const { return false; }
    /// For a file that covers many images: each of them, in the file's order.
    [[nodiscard]] virtual std::vector<RegionTarget> images() const { return {}; }
    [[nodiscard]] virtual bool isCoco() const { return false; }
    /// The classes that such a file lists.
    [[nodiscard]] virtual std::vector<std::string> classes() const { return {}; }
    /// The id of each of those, if the file gives them one.
    [[nodiscard]] virtual std::vector<std::string> classIds() const { return {}; }
};

/// Recognises the format by content.
std::unique_ptr<RegionSource> openRegions(const std::string& path,
                                          const RegionOptions& options = {});

/// The same for a file's content held in memory, such as the clipboard's. `name` is for messages.
std::unique_ptr<RegionSource> openRegionBytes(std::string bytes, const std::string& name,
                                              const RegionOptions& options = {});

/// A mask image or `.dat` file as one region, named by the file's stem. Non-zero is inside.
std::unique_ptr<RegionSource> openMask(const std::string& path, const RegionOptions& options = {});

/// "project", "labelme", "coco", "yolo", "geojson" or "imagej".
std::optional<RegionFormat> parseRegionFormat(std::string_view name);
/// By extension: .json is a project, then .geojson, .zip or .roi, and .txt.
std::optional<RegionFormat> regionFormatForPath(std::string_view path);

/// Keeps the pixels where the format allows. Returns one line for each thing that was lost.
std::vector<std::string> writeRegions(const std::string& path, RegionFormat format,
                                      const RegionSet& regions);

} // namespace txs::io
