#pragma once

#include <span>

#include "state.hpp"

namespace txs::on_host {

/// The allocation or mapping that holds that address, or nothing.
std::span<char> mappedAround(CUdeviceptr address);

} // namespace txs::on_host
