#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/inputs/inputs.hpp"

namespace txs::engine {

/// Whether the list came from a folder or an archive, so that its entries go by their names.
bool isSet(const InputList& inputs);

/// For each entry of `a`, the entry of `b` that it is compared with. Where `b` is one file, that is
/// it. Otherwise it has the same path below its folder or, failing that, is the only one left with
/// that path but for its extension.
std::vector<std::optional<std::size_t>> findPartners(const InputList& a, const InputList& b);

} // namespace txs::engine
