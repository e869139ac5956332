#pragma once

#include <cstdint>
#include <functional>

#include "core/filter_plan.hpp"
#include "engine/picture/picture.hpp"

namespace txs::engine {

/// Whether its first frame is large, and a part of it can be read alone.
bool suitsWindows(const io::ImageFile& file, std::uint64_t mostPixels);

/// Likewise, and so large that reading it again costs less than keeping it, or work on it, whole.
bool isTooLargeToKeep(const io::ImageFile& file, std::uint64_t mostPixels);

/// A picture with `windows`, and no pixels. It is valid while the file is.
Picture windowedPicture(io::ImageFile& file, std::size_t frame, std::string path,
                        std::uint64_t mostPixels, std::function<bool()> cancelled = {},
                        Timeline* timeline = nullptr);

/// Likewise for a step to read. With `nanIsMissing`, NaN is among its missing samples.
std::shared_ptr<const StepImage> windowedStepImage(std::shared_ptr<io::ImageFile> file,
                                                   std::size_t frame, std::uint64_t mostPixels,
                                                   bool nanIsMissing);

/// Part of any picture, in its own positions. It is valid while the picture and `buffer` are.
Picture windowOf(const Picture& picture, const Rect& area, Image& buffer);

} // namespace txs::engine
