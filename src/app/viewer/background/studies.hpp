#pragma once

#include "core/thread_pool.hpp"
#include "gl/device.hpp"
#include "viewer/background/results.hpp"

namespace txs::viewer {

/// A device, and the timeline that it records into. A study empties that timeline.
struct StudyTools {
    gl::Device& device;
    Timeline& timeline;
    ThreadPool& pool;
};

/// The histogram of a frame or a mask whose statistics are known. If a few stray samples would
/// squeeze the rest into a few bins, the range closes in on the rest.
HistogramResult countValues(gl::Device& device, const gl::GpuImage& image,
                            const gl::RegionMask* mask, const Statistics& statistics);

/// In the order of SumMethod, each with the time of a warm run.
std::vector<MethodResult> sumByEachMethod(const StudyTools& tools, const gl::GpuImage& image);

/// The request's recipe against its rival, each with the time of a warm run.
Comparison compare(const StudyTools& tools, const Request& request);

} // namespace txs::viewer
