#pragma once

#include <memory>

#include "convert.hpp"
#include "core/filter_plan.hpp"
#include "device/device.hpp"
#include "filters/user_shader.hpp"

namespace txs::api {

FilterChain parseChain(const texelscope::FilterChain& chain);
/// Reads the files that the steps name. files/ and absent/ each have one.
void readStepFiles(FilterChain& chain);

/// A caller's chain, planned for frames of one shape.
struct Steps {
    /// It keeps the thread's latest, since planning costs more than filtering a small frame.
    static std::shared_ptr<const Steps> of(const texelscope::FilterChain& chain,
                                           const texelscope::ArrayShape& shape);

    FilterChain chain{};
    ImageFormat input{};
    bool boolean = false;
    /// For a frame with none before it.
    std::vector<FilterPlan> plans{};
    ImageFormat output{};
    /// A step reads the frame before, or is a shader, which counts them. So the frames go in turn.
    bool inTurn = false;
};

/// The plans of each frame of a run.
class FramePlans {
public:
    explicit FramePlans(const Steps& steps) : steps_(steps) {}

    /// Before the frame is changed. They are valid until the next call.
    const std::vector<FilterPlan>& next(device::Device& device, const device::Frame& frame);

private:
    const Steps& steps_;
    std::shared_ptr<const StepImage> previous_;
    std::vector<FilterPlan> plans_;
    std::size_t done_ = 0;
    filters::ChainMemory memory_;
};

} // namespace txs::api
