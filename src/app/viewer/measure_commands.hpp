#pragma once

#include <vector>

#include "viewer/commands.hpp"

namespace txs::viewer {

/// The Measure menu: the scale, projections, planes and objects.
std::vector<Command> measureCommands();

} // namespace txs::viewer
