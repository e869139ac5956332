#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/backend.hpp"

namespace txs::cli {

/// What one device made of a case. Any part may be empty.
struct CheckOutcome {
    Image pixels{};
    std::vector<ChannelStatistics> statistics{};
    /// Of a method that is not exact.
    std::vector<ChannelSum> estimates{};
};

struct CheckCase {
    std::string name{};
    std::function<CheckOutcome(engine::Backend&)> run{};
    /// How many levels integer pixels may be off.
    int tolerance = 0;
    /// Runs with the texture size lowered to `checkTileSide`.
    bool tiled = false;
};

inline constexpr int checkTileSide = 48;

std::vector<CheckCase> checkCases();

/// The first difference from the CPU's outcome, or empty.
std::string findMismatch(const CheckOutcome& actual, const CheckOutcome& expected, int tolerance);

} // namespace txs::cli
