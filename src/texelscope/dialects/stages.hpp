#pragma once

#include <span>

#include "dialects/declarations.hpp"

namespace txs::dialects {

/// Declares a fragment shader's output if it has none, and writes the body of a vertex shader
/// for its inputs.
void connectStages(const Tokens& tokens, std::span<const Declaration> declarations,
                   Description& shader);

} // namespace txs::dialects
