#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace txs::viewer {

/// A hidden context that shares the window's objects. A call makes it current on the calling
/// thread, until the result is dropped. It is made, and its last copy dropped, on the window's
/// thread.
using SharedContext = std::function<std::shared_ptr<void>()>;

/// The device that filters and measures. Whichever it is, the display's GL draws the picture.
struct WorkDevice {
    /// Null for the display's own GL.
    const device::Kind* other = nullptr;
    std::optional<int> number{};

    [[nodiscard]] const device::Kind& kind() const;
    /// As --device names it.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] device::Abilities can() const;
    /// Throws Error, saying where to turn, if it cannot run the chain.
    void checkCanRun(const FilterChain& chain) const;
    bool operator==(const WorkDevice&) const = default;
};

/// The display's GL, then each other kind that this machine may have.
const std::vector<WorkDevice>& workDevices();

using DeviceOpener = std::function<std::unique_ptr<device::Device>()>;

DeviceOpener hostOpener(int threads);
/// For a task that wants a device of its own. GL gets a context of the window's, since a driver
/// may refuse a headless one beside that. Call this, and drop the opener, on the window's thread.
DeviceOpener openerOf(const WorkDevice& choice, const device::Options& given,
                      const std::function<SharedContext()>& shareContext);

} // namespace txs::viewer
