#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace txs::cli {

struct BenchCase {
    std::string name{};
    /// Its time is that of the stages of this kind that `run` records. With none, it is wall time.
    std::optional<StageKind> stage{};
    std::function<void()> run{};
    /// With no stage, the bytes that `run` sends to the device.
    std::uint64_t bytes = 0;
    /// If not 0, `run` queues this many calls. The time is for one, and so are `bytes`, which stay
    /// on the device.
    int queuedCalls = 0;
};

/// Those that the device can do. Both arguments outlive them.
std::vector<BenchCase> benchCases(device::Device& device, ImageView image);

} // namespace txs::cli
