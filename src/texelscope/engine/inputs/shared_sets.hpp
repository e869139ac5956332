#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/inputs/inputs.hpp"

namespace txs::engine {

/// For io::ReadOptions::isInput, so that a set of several files is read once. The list is indexed
/// only when a set first asks, and must not change afterwards. Threads may share the result.
std::function<bool(const std::string&)> isAmong(std::shared_ptr<const InputList> inputs);

} // namespace txs::engine
