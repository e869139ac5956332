#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/passes/repeat.hpp"
#include "engine/picture/stages.hpp"

namespace txs {
struct UserShader;
}

namespace txs::engine {

/// If the plan is a user's shader, it gets a changed copy of that.
void changeShader(FilterPlan& plan, const std::function<void(UserShader&)>& change);

/// Plans that are ready to run, with their input on the device.
struct ReadyPlans {
    device::Device* device = nullptr;
    device::Frame input{};
    std::vector<FilterPlan> plans{};
    Stage stage = Stage::Compute;

    [[nodiscard]] device::Frame run() const { return device->filter(input, plans, stage); }
    /// Likewise, into ordinary memory.
    [[nodiscard]] Image result() const;
    [[nodiscard]] Contender contender() const;

    /// Those from `first` to before `end`, with all that they read computed beforehand.
    [[nodiscard]] ReadyPlans part(std::size_t first, std::size_t end) const;
    /// Calls `visit` with the part that each step of the chain is.
    void forEachStep(const std::function<void(const ReadyPlans&)>& visit) const;
};

/// A chain on one picture, to be timed and checked. Its runs leave a shader's buffers as they are.
class Specimen {
public:
    /// `imported` is the picture on the device, and `plan` is the steps' for that.
    Specimen(device::Device& device, Picture picture, device::Frame imported, FilterChain steps,
             RecipePlan plan, PlacedRegions regions = {});
    /// The recipe's shaders and images have been read.
    static Specimen of(device::Device& device, const Picture& picture, const Recipe& recipe);

    [[nodiscard]] device::Device& device() const { return *chain_.device; }
    [[nodiscard]] const FilterChain& steps() const { return steps_; }
    /// On the whole frame, whatever the regions.
    [[nodiscard]] const ReadyPlans& chain() const { return chain_; }

    /// As a batch does it.
    [[nodiscard]] Processed run() const;
    [[nodiscard]] Contender contender() const;

private:
    Picture picture_;
    FilterChain steps_;
    PlacedRegions regions_;
    RecipePlan plan_;
    ReadyPlans chain_;
};

} // namespace txs::engine
