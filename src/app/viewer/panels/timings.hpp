#pragma once

#include "viewer/panels/panels.hpp"
#include "viewer/session/profiling.hpp"

namespace txs::viewer {

/// Each pass's share of the time, and what the last edit changed, across the rest of the line.
void drawTimingBar(const Results& results, Actions& actions);
/// Each pass's time and faults, and the comparisons that have been asked for.
void drawPasses(const PassFindings& passes, Profiling& profiling, Actions& actions);
/// Those, and then the whole trip.
void drawProfile(const PassFindings& passes, Profiling& profiling, Actions& actions);

} // namespace txs::viewer
