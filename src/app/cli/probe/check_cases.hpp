#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace txs::cli {

/// What one device made of a case. Any part may be empty.
struct CheckOutcome {
    Image pixels{};
    std::vector<ChannelStatistics> statistics{};
    /// Of a method that is not exact.
    std::vector<ChannelSum> estimates{};
    /// Cells of a table, which must be the very same.
    std::vector<double> cells{};
};

struct CheckCase {
    using Run = std::function<CheckOutcome(device::Device&)>;

    std::string name{};
    Run run{};
    device::Abilities needs{};
    /// What the CPU does, where it has no such method. For an estimate, it gives full statistics.
    Run reference{};
    SumOptions sum{};
    /// How many levels integer pixels may be off.
    int tolerance = 0;
    /// Runs with the texture size lowered to `checkTileSide`.
    bool tiled = false;
    /// A race shows in some runs only.
    int runs = 1;
};

inline constexpr int checkTileSide = 48;

std::vector<CheckCase> checkCases();

/// The first difference from the CPU's outcome, or empty.
std::string findMismatch(const CheckCase& test, const CheckOutcome& actual,
                         const CheckOutcome& expected);

} // namespace txs::cli
