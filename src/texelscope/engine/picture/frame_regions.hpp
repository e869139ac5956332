#pragma once

#include <memory>
#include <optional>

#include "core/object_spec.hpp"
#include "device/device.hpp"
#include "engine/picture/picture.hpp"
#include "io/regions/region_file.hpp"

namespace txs::engine {

/// The same set for every image, which must have its size if it states one.
std::shared_ptr<io::RegionSource> fixedRegions(io::RegionSet set);
/// No regions but the objects, which `regionsOn` finds.
inline std::shared_ptr<io::RegionSource> objectSource(const ObjectSpec& spec) {
    return fixedRegions({.objects = spec});
}

/// The regions of one frame: its image's, or its own in a label stack, less those that are tied to
/// other planes, and then the objects found in it. While the answer is the same, so is the pointer.
std::shared_ptr<const io::RegionSet> regionsOn(const Picture& frame, io::RegionSource& source,
                                               device::Device& device, Notices& notices);

/// Nothing unless the position takes in that frame. `c` is then the one channel that it keeps to,
/// from 1, or else 0.
std::optional<StackPosition> placeOnFrame(const StackPosition& position, const io::ImageInfo& info,
                                          std::size_t frame);
/// The position that names just that frame, and any channel.
StackPosition positionOf(const io::ImageInfo& info, std::size_t frame);

} // namespace txs::engine
