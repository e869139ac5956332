#pragma once

#include <memory>

#include <texelscope/filters.hpp>

#include "backend.hpp"
#include "core/filter_plan.hpp"

struct texelscope::Filters::Data {
    std::size_t step = 0;
    std::string key{};
    /// How many frames have values of their own. Nothing if all have the same.
    std::optional<std::size_t> frames{};
    std::vector<double> numbers{};
    std::vector<std::shared_ptr<const txs::StepImage>> images{};
    /// Where those are, if they are on a card. They then have only a format.
    std::optional<View> onCard{};

    /// Puts that frame's value in its step.
    void setIn(txs::FilterChain& chain, std::size_t frame) const;
};

namespace txs::api {

FilterChain parseChain(const texelscope::FilterChain& chain);
/// Reads the files that the steps name. files/ and absent/ each have one.
void readStepFiles(FilterChain& chain);

/// Whether a filter's plans need only the format of its images, so that those may stay on a card.
bool plansFromFormats(std::string_view filter);
/// A copy of one frame in ordinary memory, with true colours.
std::shared_ptr<const StepImage> copyForStep(const Strided& view, std::size_t frame);
/// An image with no pixels.
std::shared_ptr<const StepImage> formatOnly(const ImageFormat& format);

/// A caller's chain, planned for frames of one shape.
struct Steps {
    /// It keeps the thread's latest, since planning costs more than filtering a small frame.
    static std::shared_ptr<const Steps> of(const texelscope::Filters& chain,
                                           const texelscope::ArrayShape& shape);

    FilterChain chain{};
    ImageFormat input{};
    bool boolean = false;
    /// For a frame with none before it.
    std::vector<FilterPlan> plans{};
    ImageFormat output{};
    /// A step reads the frame before, or is a shader, which counts them. So the frames go in turn.
    bool inTurn = false;
    /// The parameters that differ from frame to frame. `chain` and `plans` have the first frame's.
    std::vector<std::shared_ptr<const texelscope::Filters::Data>> ownValues{};
    std::vector<std::shared_ptr<const texelscope::Filters::Data>> cardImages{};

    [[nodiscard]] bool varies() const { return !ownValues.empty(); }
    /// Throws Error if that frame has no values, or they give another output.
    [[nodiscard]] std::vector<FilterPlan>
    plansOf(std::size_t frame, const std::shared_ptr<const StepImage>& previous) const;
};

/// The plans of each frame of a run.
class FramePlans {
public:
    FramePlans(Backend& backend, const Steps& steps, const Strided& view, Run run)
        : shaders_(backend.shaderRuns()), steps_(steps), frame_(view.view().firstFrame + run.first),
          end_(frame_ + run.count) {}

    /// Before the frame is changed. They are valid until the next call.
    const std::vector<FilterPlan>& next(device::Device& device, const device::Frame& frame);

private:
    ShaderRuns* shaders_;
    const Steps& steps_;
    std::size_t frame_;
    std::size_t end_;
    std::shared_ptr<const StepImage> previous_;
    std::vector<FilterPlan> plans_;
};

} // namespace txs::api
