#pragma once

#include "viewer/session/work.hpp"

namespace txs::viewer {

/// Starts the shaders' clock, or stops it and leaves its time in the steps.
void toggleShaderTime(Work& work);

/// Moves that clock on, or stops it if no shader reads it.
void advanceShaderTime(Work& work, double now);

} // namespace txs::viewer
