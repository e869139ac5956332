#pragma once

#include <optional>

#include "cli/arguments.hpp"
#include "core/image.hpp"
#include "engine/tables/table.hpp"

namespace txs::cli {

struct BenchSettings {
    /// Of the noise that is timed, unless an image is named.
    ImageFormat format{};
    int runs = 0;
    std::string only{};
    /// With none, a table for reading.
    std::optional<engine::TableFormat> table{};
};

/// `bench -f`. Returns the exit status, which is that of a failure if a pass has a fault.
int benchChain(const Arguments& arguments, const BenchSettings& settings);

} // namespace txs::cli
