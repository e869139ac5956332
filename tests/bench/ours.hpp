#pragma once

#include "core/image.hpp"
#include "core/region.hpp"
#include "core/statistics.hpp"
#include "side.hpp"
#include "workloads.hpp"

namespace bench {

inline constexpr txs::Size photoSize{photoWidth, photoHeight};

const txs::Image& photo();
txs::Region regionOf(const Polygon& polygon);
Answer sumsOf(const txs::Statistics& statistics);

void addObjectCases(Cases& cases, const Settings& settings);
void addGlCases(Cases& cases);
/// The renderer's name, or why there is none.
std::string describeGl();

} // namespace bench
