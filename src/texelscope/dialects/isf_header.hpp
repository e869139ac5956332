#pragma once

#include <string_view>
#include <vector>

#include "dialects/description.hpp"

namespace txs::dialects {

/// The JSON in the comment that an ISF shader starts with. Empty for any other shader.
std::string_view isfHeaderOf(std::string_view text);

/// Adds the inputs, samplers and passes that it declares. Throws Mistake.
void readIsfHeader(std::string_view text, Description& shader);

} // namespace txs::dialects
