#pragma once

#include <memory>
#include <optional>

#include "core/object_spec.hpp"
#include "core/thread_pool.hpp"
#include "engine/picture/input_frame.hpp"
#include "io/regions/region_file.hpp"

namespace txs::engine {

/// No regions but the objects, which `regionsOn` finds.
std::shared_ptr<io::RegionSource> objectSource(const ObjectSpec& spec);

/// The regions of one frame: its image's, or its own in a label stack, less those that are tied to
/// other planes, and then the objects found in it. While the answer is the same, so is the pointer.
std::shared_ptr<const io::RegionSet> regionsOn(const InputFrame& frame, io::RegionSource& source,
                                               ThreadPool& pool, Notices& notices);

/// Nothing unless the position takes in that frame. `c` is then the one channel that it keeps to,
/// from 1, or else 0.
std::optional<StackPosition> placeOnFrame(const StackPosition& position, const io::ImageInfo& info,
                                          std::size_t frame);
/// The position that names just that frame, and any channel.
StackPosition positionOf(const io::ImageInfo& info, std::size_t frame);

} // namespace txs::engine
