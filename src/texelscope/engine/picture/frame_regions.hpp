#pragma once

#include <memory>
#include <optional>

#include "device/device.hpp"
#include "engine/objects/derived_regions.hpp"
#include "engine/picture/picture.hpp"
#include "io/regions/region_file.hpp"

namespace txs::engine {

/// The same set for every image, which must have its size if it states one. With no regions to lie
/// in, the recipe's objects are sought anywhere.
std::shared_ptr<io::RegionSource> fixedRegions(io::RegionSet set, RegionRecipe recipe = {});
/// The source's regions under that recipe, in place of its own. It reads the images that the steps
/// name. Throws UsageError or FileError.
std::shared_ptr<io::RegionSource> withRecipe(std::shared_ptr<io::RegionSource> source,
                                             RegionRecipe recipe, const io::ReadOptions& read = {});

/// The source's for that frame. They are drawn at full resolution, and scaled to a pyramid's level.
std::shared_ptr<const io::RegionSet> regionsAsRead(const Picture& frame, io::RegionSource& source);

/// Each part of a project's recipe holds, unless that part is `given`.
RegionRecipe overStored(RegionRecipe given, const RegionRecipe& stored);

/// The regions of one frame: its image's, or its own in a label stack, less those that are tied to
/// other planes, and then taken through the source's recipe. While the answer is the same, and the
/// recipe is empty, so is the pointer.
std::shared_ptr<const io::RegionSet> regionsOn(const Picture& frame, io::RegionSource& source,
                                               device::Device& device, Notices& notices,
                                               const TableSamples& samples = {});

/// Nothing unless the position takes in that frame. `c` is then the one channel that it keeps to,
/// from 1, or else 0.
std::optional<StackPosition> placeOnFrame(const StackPosition& position, const io::ImageInfo& info,
                                          std::size_t frame);
/// The position that names just that frame, and any channel.
StackPosition positionOf(const io::ImageInfo& info, std::size_t frame);

} // namespace txs::engine
