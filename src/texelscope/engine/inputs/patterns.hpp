#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace txs::engine {

/// Whether it has a wildcard or a brace, which a shell would have expanded.
bool isPattern(std::string_view path);

/// The paths that it stands for. A range, as in "train-{00..15}.tar", names each of its files,
/// whether or not that exists. Wildcards give those that match, in natural order. Throws FileError
/// if there is none.
std::vector<std::string> expandPattern(const std::string& pattern);

} // namespace txs::engine
