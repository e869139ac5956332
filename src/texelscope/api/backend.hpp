#pragma once

#include <initializer_list>

#include <texelscope/cpu.hpp>

#include "device/device.hpp"
#include "strided.hpp"

namespace txs::api {

class ShaderRuns;

/// Some of a view's frames.
struct Run {
    std::size_t first = 0;
    std::size_t count = 1;
};

/// What a call asks of a device, beyond the sample types and layouts of its views.
struct Needs {
    device::Abilities can{};
    bool trueColors = false;
    /// The name of work that no GPU has a kernel for.
    std::string_view onlyOnHost{};
    /// Its kernel reads samples of every type.
    bool anyType = false;
};

} // namespace txs::api

/// All that differs between the installed devices: where their calls may be made, and how their own
/// kind of memory becomes a Frame. The defaults are the CPU's.
class texelscope::Device::State : public std::enable_shared_from_this<State> {
public:
    using Frame = txs::device::Frame;
    using Strided = txs::api::Strided;

    explicit State(Memory own) : own_(own) {}
    virtual ~State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    [[nodiscard]] Memory memory() const { return own_; }
    virtual txs::device::Device& device() = 0;

    /// Runs the body of an installed function. `commands` is false for one that only waits.
    template <typename Body> decltype(auto) call(Body&& body, bool commands = true) {
        return txs::api::translatingErrors([&] {
            const std::shared_ptr<void> entered = enter(commands);
            return body();
        });
    }

    /// Throws Error unless the view is sound, and in ordinary memory or in its own.
    Strided check(const View& view);
    /// Its device or, if that lacks something, the host.
    txs::device::Device& worker(std::initializer_list<const Strided*> views,
                                const txs::api::Needs& needs = {});

    // For views in its own memory, which the CPU's never are.
    /// Whether `lend` takes that layout.
    [[nodiscard]] virtual bool takes(const Strided& /*view*/, bool /*trueColors*/) const {
        return true;
    }
    /// One Frame for the whole run, whose channels are in memory order.
    virtual Frame lend(const Strided& view, txs::api::Run run);
    /// Writes one frame, from pixels that are stored in that order.
    virtual void store(txs::ImageView pixels, txs::Reorder order, const Strided& into,
                       std::size_t frame);
    /// Frames for a result, with that shape and order of colours.
    virtual Image allocate(const View& like);
    /// For a device that cannot allocate: one frame that it has made, in the order of `like`.
    virtual std::optional<Image> adopt(const std::function<Frame()>& /*make*/,
                                       const Strided& /*like*/) {
        return std::nullopt;
    }

    /// Whether `filterTogether` takes whole batches.
    [[nodiscard]] virtual bool filtersBatches() const { return false; }
    /// For such a backend: a step that reads that image, which has no pixels, gets this frame.
    virtual void standIn(const std::shared_ptr<const txs::StepImage>& /*image*/,
                         const Frame& /*frame*/) {}
    /// With one chain, or one for each frame.
    virtual void filterTogether(const Strided& /*source*/,
                                std::span<const std::span<const txs::FilterPlan>> /*chains*/,
                                const Strided& /*target*/) {}

    /// Null unless it runs a user's shaders.
    virtual txs::api::ShaderRuns* shaderRuns() { return nullptr; }
    /// Records the stages that have finished.
    virtual void pollTimers() {}

    txs::Timeline stages;

protected:
    /// The device may be called while the result is kept.
    virtual std::shared_ptr<void> enter(bool /*commands*/) { return nullptr; }
    /// With what only the device can tell of it: its memory, and a texture's shape.
    virtual Strided inspect(const View& view) { return Strided(view); }

    txs::device::Options optionsFor(bool timings, const Fallback& fallback);

private:
    Memory own_;
};

/// What it is made of keeps the device alive, unless that is a CPU.
struct texelscope::Mask::State {
    std::shared_ptr<Device::State> owner{};
    txs::Size size{};
    /// None if it was made on the device. They give it to the host, and to each frame.
    std::optional<std::vector<txs::Region>> regions{};
    /// Some keep to certain frames, and `masks` is of no use.
    bool moves = false;
    txs::device::Masks masks{};
};

namespace txs::api {

using Backend = texelscope::Device::State;

texelscope::Mask rasterizeOn(Backend& backend, std::vector<Region> regions, Size size);
/// `masks` are its device's.
texelscope::Mask keepMasks(Backend& backend, device::Masks masks);

/// A caller's mask, on the device that does the work.
class PlacedMask {
public:
    /// Throws Error if it is another device's, or for frames of another size.
    PlacedMask(Backend& backend, const texelscope::Mask& mask, device::Device& worker, Size frame);

    [[nodiscard]] bool moves() const { return mask_.moves; }
    [[nodiscard]] std::size_t regions() const { return count_; }
    /// One for each region, which is empty if the region is not on that frame of the stack.
    [[nodiscard]] device::Masks on(std::size_t frame) const;

private:
    const texelscope::Mask::State& mask_;
    device::Device& worker_;
    std::size_t count_;
    device::Masks fixed_;
};

} // namespace txs::api
