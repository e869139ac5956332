#pragma once

#include <string>
#include <vector>

#include "engine/passes/times.hpp"

namespace txs::document {

/// One frame's whole trip, from its file to an encoded result.
struct Profile {
    std::string renderer{};
    bool software = false;
    double copyBytesPerSecond = 0;
    engine::Runs gl{};
    /// Empty if the chain cannot run on the CPU.
    engine::Runs cpu{};
    std::vector<StageEvent> events{};
};

/// A few plain sentences: what dominates, and whether and when GL beats the CPU.
std::vector<std::string> verdict(const Profile& profile);

/// The stages and the verdict, as text to paste.
std::string report(const Profile& profile);

} // namespace txs::document
