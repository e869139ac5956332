#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "core/error.hpp"
#include "core/timeline.hpp"
#include "gl/context.hpp"

namespace txs::gpu {

struct DeviceOptions {
    /// Where stages are recorded. With none, nothing is timed and nothing waits for a fence.
    Timeline* timeline = nullptr;
    /// Lowers the driver's texture size, past which frames are tiled. 0 keeps the driver's.
    int textureLimit = 0;
    /// If set, long filters run in slices, so that another context can draw in between, and this
    /// is asked after each. Returning true throws Cancelled.
    std::function<bool()> cancelled{};
};

class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

/// What the functions in gpu/ share within one context: programs, pooled textures and timers.
/// The context is current on the calling thread from construction to destruction. The functions
/// set the GL state that they need, and do not restore it.
class Device {
public:
    explicit Device(DeviceOptions options = {});
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] const gl::DriverInfo& driver() const;

    /// Gpu if the driver's timer queries agreed with fenced wall time, or else Fence.
    Clock clock();

    /// Records the passes whose timers are ready, without waiting. True if some are still out.
    bool pollTimers();

    /// Waits for all work, and records its timers. Other contexts may then use the results.
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace txs::gpu
