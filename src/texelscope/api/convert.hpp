#pragma once

#include <optional>
#include <span>
#include <vector>

#include <texelscope/regions.hpp>
#include <texelscope/types.hpp>

#include "core/error.hpp"
#include "core/recipe.hpp"
#include "core/region.hpp"
#include "core/reorder.hpp"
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

int channelCount(texelscope::Channels channels);

/// From the order of an image in the caller's memory or texture to the engine's: RGB, top first.
Reorder orderOf(texelscope::Channels channels, texelscope::RowOrder rows);
Reorder orderOf(const texelscope::Format& format);

ImageFormat toEngine(const texelscope::Format& format);
texelscope::SampleType toInstalled(SampleType type);
/// `format`, in the channel and row order given.
texelscope::Format toInstalled(const ImageFormat& format, Reorder order);

/// These keep the stored order.
ImageView toEngine(const texelscope::ImageView& view);
MutableImageView toEngine(const texelscope::MutableImageView& view);

FillRule toEngine(texelscope::FillRule rule);
Region toEngine(const texelscope::Region& region);
std::vector<Region> toEngine(const std::vector<texelscope::Region>& regions);
std::vector<Region> toEngine(const texelscope::RegionSet& set);
/// The same, unless they are for an image of another size.
std::vector<Region> regionsForFrame(const texelscope::RegionSet& set, Size frame);
texelscope::RegionSet toInstalled(std::span<const Region> regions, Size frame);
/// Nothing for 0 by 0.
std::optional<Size> statedSize(int width, int height);
FilterChain toEngine(const texelscope::FilterChain& chain);

texelscope::Statistics toInstalled(const Statistics& statistics);
std::vector<texelscope::Statistics> toInstalled(const std::vector<Statistics>& regions);
texelscope::Sums toSums(const Statistics& statistics);
std::vector<texelscope::StageTiming> toInstalled(const std::vector<StageEvent>& events);

void checkMaskSize(Size mask, Size image);
void checkStatedSize(const std::optional<Size>& stated, Size frame);
void checkLabelsFit(std::size_t regions, SampleType type);
void checkTarget(const ImageFormat& result, const ImageFormat& target);

} // namespace txs::api
