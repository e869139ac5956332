#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/region.hpp"

namespace txs::io {

struct RegionOptions {
    /// Overrides each format's own rule.
    std::optional<FillRule> rule{};
    /// Scale regions that were saved for another image size, rather than refuse them.
    bool rescale = false;
    /// Gets one line that names the file, such as the count of shapes that have no area.
    std::function<void(const std::string&)> notice{};
};

/// The image that regions are wanted for. Either field may be unknown.
struct RegionTarget {
    std::string imagePath{};
    std::optional<Size> size{};
};

struct RegionSet {
    std::vector<Region> regions{};
    /// The target's size if it was given, or else the size that the file states.
    std::optional<Size> imageSize{};
    /// Likewise the image's name. A set that serves many images names the first that asked.
    std::string imagePath{};
};

/// A region file of any format, a project, or a folder of per-image files.
/// Every failure is a FileError. Threads may share one.
class RegionSource {
public:
    virtual ~RegionSource() = default;
    /// While the answer is the same, so is the pointer: callers keep their masks by it.
    virtual std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) = 0;
};

/// Recognises the format by content.
std::unique_ptr<RegionSource> openRegions(const std::string& path,
                                          const RegionOptions& options = {});

/// The same for a file's content held in memory, such as the clipboard's. `name` is for messages.
std::unique_ptr<RegionSource> openRegionBytes(std::string bytes, const std::string& name,
                                              const RegionOptions& options = {});

/// A mask image or `.dat` file as one region, named by the file's stem. Non-zero is inside.
std::unique_ptr<RegionSource> openMask(const std::string& path, const RegionOptions& options = {});

enum class RegionFormat : std::uint8_t { Project, LabelMe, Coco, Yolo, GeoJson, ImageJ };

/// "project", "labelme", "coco", "yolo", "geojson" or "imagej".
std::optional<RegionFormat> parseRegionFormat(std::string_view name);
/// By extension: .json is a project, then .geojson, .zip or .roi, and .txt.
std::optional<RegionFormat> regionFormatForPath(std::string_view path);

/// Keeps the pixels where the format allows. Returns one line for each thing that was lost.
std::vector<std::string> writeRegions(const std::string& path, RegionFormat format,
                                      const RegionSet& regions);

} // namespace txs::io
