#pragma once

#include "core/user_shader.hpp"
#include "dialects/tokens.hpp"

namespace txs::dialects {

/// If a compute shader would work with another work-group size, it puts txsGroupX and txsGroupY
/// where the text gives its own.
void freeGroupSize(Tokens& tokens, ShaderCode& code);

} // namespace txs::dialects
