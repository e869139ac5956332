#pragma once

#include <optional>
#include <span>
#include <vector>

#include <texelscope/regions.hpp>
#include <texelscope/types.hpp>
#include <texelscope/views.hpp>

#include "core/error.hpp"
#include "core/region.hpp"
#include "core/statistics.hpp"
#include "core/timeline.hpp"

// Between the installed types, which are a promise, and the engine's, which are free to change.
// Whatever comes from the caller is checked here.

namespace txs::api {

/// Runs the body of an installed function, so that only the installed Error leaves it.
template <typename Body> decltype(auto) translatingErrors(Body&& body) {
    try {
        return body();
    } catch (const FileError& error) {
        throw texelscope::FileError(error.what());
    } catch (const DeviceError& error) {
        throw texelscope::DeviceError(error.what());
    } catch (const Cancelled& error) {
        throw texelscope::Cancelled(error.what());
    } catch (const Error& error) {
        throw texelscope::Error(error.what());
    }
}

// The two lists of sample types are in one order.
inline texelscope::SampleType toInstalled(SampleType type) {
    return static_cast<texelscope::SampleType>(type);
}
SampleType toEngine(texelscope::SampleType type);
ImageFormat toEngine(const texelscope::ArrayShape& shape);
texelscope::ArrayShape toShape(const ImageFormat& format, std::size_t frames);
/// Throws Error unless it is that of a frame.
Size frameSize(int width, int height);

FillRule toEngine(texelscope::FillRule rule);
SpanMask toEngine(const std::vector<texelscope::PixelRun>& runs);
std::vector<texelscope::PixelRun> toInstalled(const SpanMask& pixels);
std::vector<texelscope::Ring> toInstalled(const std::vector<Ring>& rings);
Region toEngine(const texelscope::Region& region);
std::vector<Region> toEngine(const std::vector<texelscope::Region>& regions);
std::vector<Region> toEngine(const texelscope::RegionSet& set);
/// The same, unless they are for an image of another size.
std::vector<Region> regionsForFrame(const texelscope::RegionSet& set, Size frame);
texelscope::RegionSet toInstalled(std::span<const Region> regions, Size frame);
/// Nothing for 0 by 0.
std::optional<Size> statedSize(int width, int height);

texelscope::ChannelSum toSum(const ChannelStatistics& channel);
texelscope::ChannelStatistics toInstalled(const ChannelStatistics& channel);
std::vector<texelscope::StageTiming> toInstalled(const std::vector<StageEvent>& events);

void checkMaskSize(Size mask, Size image);
void checkStatedSize(const std::optional<Size>& stated, Size frame);
void checkDdof(int ddof);
void checkTarget(const ImageFormat& result, const ImageFormat& target);

} // namespace txs::api
