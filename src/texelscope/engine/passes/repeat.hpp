#pragma once

#include <functional>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "engine/passes/times.hpp"

namespace txs::engine {

/// Work for a device that has a timeline.
struct Contender {
    device::Device* device = nullptr;
    std::function<void()> run{};
};

/// Is given each run's stages, and how much of the budget had gone before it.
using RunSeen = std::function<void(std::span<const StageEvent> stages, double used)>;

/// Runs each once cold, and then in turns, forwards and backwards, so that none always follows the
/// same one. It empties the timelines. Throws Cancelled when a device's options say so.
std::vector<Runs> repeatInTurns(std::span<const Contender> contenders, const Budget& budget,
                                const RunSeen& seen = {});
Runs repeat(const Contender& work, const Budget& budget, const RunSeen& seen = {});

/// Throws Cancelled if the device's options say so.
void giveWay(const device::Device& device);

/// Where times were taken and how, in a user's words. A software driver is called that.
std::string describeTimer(device::Device& device);

} // namespace txs::engine
