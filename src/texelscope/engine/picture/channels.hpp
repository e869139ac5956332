#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/metadata.hpp"

namespace txs::engine {

/// By its number from 0, or by a name that one of the labels has. Empty takes the first. Throws
/// Error, which says what the channel is wanted for, as in "to show".
int channelNamed(const std::string& wanted, int channels, std::span<const ChannelLabel> labels,
                 std::string_view purpose);

} // namespace txs::engine
