#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "device/device.hpp"
#include "io/image/image_file.hpp"
#include "io/regions/region_file.hpp"

namespace txs::engine {

struct Job;

/// The value that each class has in a class image. 0 is the background.
struct ClassValues {
    std::map<std::string, int> byName{};

    /// u8 if that holds them all, or else u16.
    [[nodiscard]] SampleType type() const;
    /// The text of classes.csv.
    [[nodiscard]] std::string table() const;
};

/// COCO's category ids, YOLO's numbers plus 1, names that are numbers as they are, and other names
/// from 1 in natural order. Where the regions' source lists no classes, those of all the job's
/// inputs are read. Throws Error for a value that u16 cannot hold.
ClassValues classValuesOf(const Job& job);
/// Likewise, for the regions of one image.
ClassValues classValuesOf(io::RegionSource& source, const io::RegionSet& regions);

enum class MaskKind : std::uint8_t { Union, Labels, Classes };

struct MaskSpec {
    MaskKind kind = MaskKind::Union;
    ClassValues classes{};
};

/// What each region is drawn as.
struct MaskValues {
    /// Labels have the values of labelNumbers, as u16 or, if one is too large for that, as u32 or
    /// u64. Throws Error if a class has no value, or that of the background.
    static MaskValues of(std::span<const Region> regions, const MaskSpec& spec);

    SampleType type = SampleType::U8;
    /// Nothing for their union.
    std::optional<std::vector<std::uint64_t>> each{};
};

/// Draws the masks into `image`. Later ones win.
void drawMaskImage(device::Device& device, const device::Masks& masks, const MaskValues& values,
                   Image& image);
inline void drawMaskImage(device::Device& device, const device::Masks& masks,
                          std::span<const Region> regions, const MaskSpec& spec, Image& image) {
    drawMaskImage(device, masks, MaskValues::of(regions, spec), image);
}

/// What still holds of a picture's metadata for its mask.
Metadata metadataOfMask(Metadata metadata);

/// Asks for a frame's regions before it is read. They are at full resolution, whatever its level.
io::RegionTarget regionTargetOf(const io::ImageFile& file, std::size_t frame,
                                const std::string& path);

} // namespace txs::engine
