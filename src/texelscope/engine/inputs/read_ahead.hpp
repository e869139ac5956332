#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/inputs/inputs.hpp"

namespace txs::engine {

/// Asks the disk for the files that come next, so that it has many reads in flight while the
/// workers decode. It starts only once the process has had to wait for a disk, so files that are
/// in memory cost nothing.
class ReadAhead {
public:
    explicit ReadAhead(const InputList& inputs);
    ~ReadAhead();
    ReadAhead(const ReadAhead&) = delete;
    ReadAhead& operator=(const ReadAhead&) = delete;

    /// The workers have the entries before this one. One thread at a time calls it.
    void advanceTo(std::size_t entry);

private:
    void help();

    const InputList& inputs_;
    std::uint64_t blocksRead_;
    /// The disk counts as cold up to this entry.
    std::size_t coldUntil_ = 0;
    std::vector<std::thread> helpers_;

    std::mutex mutex_;
    std::condition_variable wanted_;
    /// The entries that are yet to be asked for.
    std::size_t next_ = 0;
    std::size_t end_ = 0;
    /// How many files to keep ahead. It follows their size.
    std::size_t window_;
    bool stopping_ = false;
};

} // namespace txs::engine
