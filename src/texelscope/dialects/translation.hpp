#pragma once

#include <string>
#include <string_view>

#include "dialects/tokens.hpp"

// Every dialect is compiled as GLSL 4.50. These make the changes that older and ES text needs for
// that, within its lines.

namespace txs::dialects {

/// What is put before an author's name that GLSL 4.50 has taken.
inline constexpr std::string_view renamedPrefix = "txs_";

/// The name as it stands once `modernise` has run.
std::string nameInProgram(std::string_view name);

/// Whether the code declares a variable or a function, or defines a macro, of that name.
bool declares(const Tokens& tokens, std::string_view name);

/// Replaces the words that 4.50 has dropped or has taken. With `upright`, it also sends whatever
/// depends on the direction of y through shaders/user/upright.glsl.
void modernise(Tokens& tokens, bool vertex, bool upright);

/// WebGL zeroes each variable, and shaders from the web rely on it.
void zeroVariables(Tokens& tokens);

/// Whether it reads a texture at a level that need not be the first.
bool readsMipmaps(const Tokens& tokens);

} // namespace txs::dialects
