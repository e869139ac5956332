#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/regions/content.hpp"

namespace txs::io::region_io {

struct JsonItems {
    /// With its brackets.
    ByteRange whole{};
    std::vector<ByteRange> items{};
};

/// Finds the objects of the list that starts at that offset by their braces alone, which is many
/// times quicker than parsing them, and checks nothing within them. Nothing if the list holds
/// anything else, or a comment, or does not end.
std::optional<JsonItems> skimObjects(const Content& file, std::uint64_t offset);

} // namespace txs::io::region_io
