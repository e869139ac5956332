#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/labels/instances.hpp"
#include "io/regions/format.hpp"

namespace txs::io {

/// An image of a set that is converted.
struct SetImage {
    /// With its folders within the set. Its new file, or its entry in a COCO file, is named so.
    std::string name{};
    /// What its regions are asked for by.
    RegionTarget target{};
};

struct SetConversion {
    /// The region file or folder, and how it is read. Its `notice` hears of what is lost too.
    std::string source{};
    RegionOptions options{};
    /// A COCO file, or a folder for the other formats.
    std::string output{};
    const RegionFormat* format = nullptr;
    /// As for writeRegions.
    bool keepPixels = false;
    /// Only these are converted. Without them, each image that the source names is.
    std::optional<std::vector<SetImage>> images{};
    /// Gets the message of each image that fails, while the others go on.
    std::function<void(const std::string&)> failed{};
    /// Gives what is kept of each image's regions. With none, all are.
    std::function<std::shared_ptr<const RegionSet>(const std::shared_ptr<const RegionSet>&)>
        narrow{};
    /// Called when all has been converted, and before the first file is written.
    std::function<void()> beforeWriting{};
    Instancing instances{};
    /// Said of images that the source has and `images` lacks.
    std::string_view notAmongImages = "--like does not hold";
};

/// `regions` is the source, opened with those options. Throws FileError, and then has changed
/// nothing.
void convertSet(const SetConversion& request, RegionSource& regions);

/// One image's regions, to one file. `request.images` and `failed` are not used.
void convertOne(const SetConversion& request, RegionSource& regions, const RegionTarget& target);

} // namespace txs::io
