#pragma once

#include <functional>
#include <memory>

#include "core/error.hpp"
#include "core/timeline.hpp"
#include "gl/plumbing/context.hpp"

namespace txs::gl {

class Resources;

struct DeviceOptions {
    /// Where stages are recorded. With none, nothing is timed and nothing waits for a fence.
    Timeline* timeline = nullptr;
    /// Lowers the driver's texture size, past which frames are tiled. 0 keeps the driver's.
    int textureLimit = 0;
    /// If set, long filters run in slices, so that another context can draw in between, and this
    /// is asked after each. Returning true throws Cancelled.
    std::function<bool()> cancelled{};
    /// Takes a card's code paths on a software driver too, so that they can be tested there.
    bool tuneForCard = false;
};

class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

/// What the functions in gpu/ share within one context: programs, pooled textures and timers.
/// The context is current on the calling thread from construction to destruction. The functions
/// expect GL's default state and change bindings, so other code's context needs a StateGuard.
class Device {
public:
    explicit Device(DeviceOptions options = {});
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] const DriverInfo& driver() const;

    /// Gpu if the driver's timer queries agreed with fenced wall time, or else Fence.
    Clock clock();

    /// Records the passes whose timers are ready, without waiting. True if some are still out.
    bool pollTimers();

    /// Waits for all work, and records its timers. Other contexts may then use the results.
    void finish();

    [[nodiscard]] Resources& resources() { return *resources_; }

private:
    std::unique_ptr<Resources> resources_;
};

} // namespace txs::gl
