#pragma once

#include <cstddef>

namespace txs::on_host {

/// What a test can ask the stand-in for the driver, through its `countsOnHost`.
struct Counts {
    std::size_t allocations = 0;
    /// Of device and pinned memory, now.
    std::size_t allocatedBytes = 0;
    std::size_t modulesLoaded = 0;
    /// Calls that were refused as misuse, which a destructor has no way to report.
    std::size_t refusals = 0;
    /// Of the kernels that ran as PTX.
    std::size_t warpInstructions = 0;
    std::size_t repeatedJobReads = 0;
    std::size_t launches = 0;
    /// Copied from device memory to the host's.
    std::size_t downloadedBytes = 0;
};

} // namespace txs::on_host
