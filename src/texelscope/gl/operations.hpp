#pragma once

#include <functional>
#include <span>
#include <vector>

#include "gl/resources.hpp"

// The calls of device::Device, on textures. They expect GL's default state and change bindings,
// so other code's context needs a StateGuard.

namespace txs::gl {

/// Reads a result, on any thread, once a fence has passed the work that was issued for it.
template <typename Result> using Collect = std::function<Result()>;

GpuImage upload(Resources& resources, ImageView image);
/// A file's pixels cross once, and stay for as long as a chain holds them.
GpuImage uploadOnce(Resources& resources, const std::shared_ptr<const StepImage>& image);
void download(Resources& resources, const GpuImage& image, MutableImageView into);

/// With no steps, the result shares the input. Outside `wanted`, it is undefined.
GpuImage filter(Resources& resources, const GpuImage& image, std::span<const FilterPlan> steps,
                Stage stage, std::optional<Rect> wanted = {});

/// With the rasterizer and the stencil buffer.
std::vector<RegionMask> rasterize(Resources& resources, std::span<const Region> regions,
                                  Size frame);
/// For up to four channels. It has one patch for the whole of each tile.
RegionMask maskFromImage(Resources& resources, const GpuImage& image);
GpuImage drawMasks(Resources& resources, const GpuMasks& masks, Size frame, bool labels);

// These two draw in place. A texture that another GpuImage shares is copied first.
/// With `outside`, the one mask covers the whole frame.
void fill(Resources& resources, GpuImage& image, const GpuMasks& masks, const Fill& fill);
void replaceInside(Resources& resources, GpuImage& image, const GpuImage& filtered,
                   const GpuMasks& masks);

Collect<Statistics> measure(Resources& resources, const GpuImage& image, Detail detail);
/// In a few passes, however many masks there are.
Collect<std::vector<Statistics>> measure(Resources& resources, const GpuImage& image,
                                         const GpuMasks& masks);
/// Frames of up to four channels, packed in an Upload buffer whose size is a multiple of 16.
Collect<Statistics> measureFrames(Resources& resources, GLuint frames, const ImageFormat& format,
                                  std::size_t count, Detail detail);
/// A null mask stands for the whole frame.
Collect<std::vector<Tallies>> tally(Resources& resources, const GpuImage& image,
                                    const GpuMasks& masks, std::span<const double> fractions);
Collect<std::vector<Moments>> moments(Resources& resources, const GpuMasks& masks);
Collect<device::Histogram> histogram(Resources& resources, const GpuImage& image,
                                     const RegionMask* mask, const device::HistogramQuery& query);

using CollectSums = Collect<std::vector<ChannelSum>>;
CollectSums sumByAtomics(Resources& resources, const GpuImage& image);
CollectSums sumByPyramid(Resources& resources, const GpuImage& image);
CollectSums sumByMipmap(Resources& resources, const GpuImage& image);
CollectSums sumBySample(Resources& resources, const GpuImage& image, const SumOptions& options);

double measureCopyBandwidth(Resources& resources);
double measureUploadBandwidth(Resources& resources);

} // namespace txs::gl
