#pragma once

#include <functional>
#include <memory>
#include <string>

#include "device/device.hpp"
#include "engine/projection/projection.hpp"
#include "io/image/image_file.hpp"

namespace txs::engine {

/// A stack's projections as a stack of their own: one frame or, along an axis, one for each place
/// on the other. It keeps that other axis, the channels and the scale. Each frame is made when it
/// is read. Those of a slice keep the numbers that they have among the whole stack's. The device
/// outlives it. `warn` gets lines that start with `name`.
std::unique_ptr<io::ImageFile> projectedStack(std::unique_ptr<io::ImageFile> stack,
                                              const ProjectionSpec& spec, device::Device& device,
                                              const std::string& name,
                                              const std::function<void(const std::string&)>& warn);

/// Throws Error unless such a frame can join a projection of frames like `others`.
void requireProjectable(const ImageFormat& frame, const ImageFormat& others);

/// What still holds of the metadata of frames that are projected into one.
Metadata metadataOfProjection(const Metadata& frames);
/// What still holds once one more input joins those before it. It tells of a pixel size that is
/// lost.
Metadata sharedInProjection(const Metadata& before, const Metadata& own, const std::string& path,
                            const io::ReadOptions& options);

/// With its calibration applied, unless the projection keeps the samples, and that with them.
std::unique_ptr<io::ImageFile> asProjected(std::unique_ptr<io::ImageFile> stack,
                                           const ProjectionSpec& spec);

} // namespace txs::engine
