#pragma once

#include "dialects/description.hpp"
#include "dialects/tokens.hpp"

namespace txs::dialects {

/// Finds what a shader of a known dialect reads and writes, and declares what that dialect takes
/// for granted. Throws Mistake.
void readInterface(Tokens& tokens, Description& shader);

} // namespace txs::dialects
