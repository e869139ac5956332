#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "device/device.hpp"
#include "engine/job/job.hpp"

namespace txs::engine {

/// The CPU is first. A `--resume` record stores a position in this list, so a new kind goes last.
std::span<const device::Kind> deviceKinds();
/// Null if there is none.
const device::Kind* findDeviceKind(std::string_view name);
/// The first that has these abilities.
const device::Kind& firstKindThatCan(const device::Abilities& needed);
/// Such as "cpu, gl or gl:N".
std::string listDeviceNames();

/// The options for a device of this kind, with the CPU as its host.
device::Options withHost(const device::Kind& kind, device::Options options);

struct DeviceRequest {
    static constexpr std::string_view asAsked = "as asked";

    /// Null for `auto`.
    const device::Kind* kind = nullptr;
    std::optional<int> number{};
    /// Why the kind is not `auto`, for `ChosenDevice::describe`. A kind that is as asked never
    /// passes work to the host.
    std::string reason{asAsked};
    device::Options options{};
};

struct ChosenDevice {
    std::unique_ptr<device::Device> device{};
    /// Its kind's, in `deviceKinds`.
    std::size_t position = 0;
    std::string reason{};

    /// The name, and why this device was taken.
    [[nodiscard]] std::string describe() const {
        const device::Info info = device->info();
        return info.name() + (info.software ? ", software and not a GPU (" : " (") + reason + ")";
    }
};

/// `auto` takes the fastest that can do the job. Throws UsageError if the kind that was asked for
/// cannot, and Error if the device that is needed cannot be had.
ChosenDevice openDevice(const DeviceRequest& request, const Job& job = {});

device::Abilities abilitiesFor(const FilterChain& chain);

} // namespace txs::engine
