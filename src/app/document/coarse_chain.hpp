#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/filter_plan.hpp"

namespace txs::document {

/// A chain that does to a coarser level nearly what another does to full resolution.
struct CoarseChain {
    FilterChain chain{};
    /// Of its result, against the other's.
    double scale = 1;
    /// The steps that read a further picture, which has no such level.
    std::vector<std::string> leftOut{};
};

/// Lengths shrink with the level, as far as their limits allow, and moves keep their places.
/// `plans` are the chain's at full resolution.
CoarseChain chainAtScale(const FilterChain& chain, std::span<const FilterPlan> plans, double scale,
                         Size level);

} // namespace txs::document
