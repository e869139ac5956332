#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/image.hpp"
#include "core/recipe.hpp"
#include "core/region.hpp"
#include "core/statistics.hpp"
#include "core/thread_pool.hpp"
#include "core/timeline.hpp"

namespace txs::gl {
class Device;
}

namespace txs::engine {

/// One frame's trip through one device: load it, apply a recipe, then measure it or read it back.
/// Every device gives the same answers through this interface. One thread uses it at a time.
class Processor {
public:
    virtual ~Processor() = default;

    /// Rasterizes the regions for frames of this size. The masks are kept until the next call.
    virtual void setRegions(std::span<const Region> regions, Size frame) = 0;

    /// Makes this the current frame. Its pixels are not changed, and stay valid while it is.
    virtual void load(ImageView frame) = 0;

    /// Replaces the current frame with the recipe's result.
    virtual void apply(const Recipe& recipe) = 0;

    virtual Statistics measureFrame(Detail detail) = 0;
    virtual std::vector<Statistics> measureRegions() = 0;
    /// The CPU has `reduce` only.
    virtual std::vector<ChannelSum> sum(const SumOptions& options) = 0;

    /// The current frame in CPU memory, valid until the next call.
    virtual ImageView pixels() = 0;
    /// The regions as one u8 mask or u16 label image, valid until the next call.
    virtual ImageView mask(bool labels) = 0;
};

/// The pool and the timeline, which may be null, outlive the processor.
std::unique_ptr<Processor> makeCpuProcessor(ThreadPool& pool, Timeline* timeline);

/// The device outlives the processor.
std::unique_ptr<Processor> makeGlProcessor(gl::Device& device);

} // namespace txs::engine
