#include "engine/inputs/read_ahead.hpp"

#include <algorithm>
#include <system_error>

#include "engine/inputs/posix_files.hpp"

namespace txs::engine {
namespace {

/// Finding a file blocks, so it takes threads to keep a disk or a server busy.
constexpr std::size_t helperThreads = 8;
constexpr std::uint64_t bytesAhead = std::uint64_t{128} << 20;
/// The kernel reads ahead within a file once that is being read.
constexpr std::uint64_t bytesOfEach = std::uint64_t{4} << 20;
constexpr std::size_t fewestAhead = bytesAhead / bytesOfEach;
constexpr std::size_t mostAhead = 4096;

} // namespace

ReadAhead::ReadAhead(const InputList& inputs)
    : inputs_(inputs), blocksRead_(blocksReadFromDisk()), window_(fewestAhead) {}

ReadAhead::~ReadAhead() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    wanted_.notify_all();
    for (std::thread& helper : helpers_) {
        helper.join();
    }
}

void ReadAhead::advanceTo(std::size_t entry) {
    if (const std::uint64_t blocks = blocksReadFromDisk(); blocks != blocksRead_) {
        blocksRead_ = blocks;
        coldUntil_ = std::min(entry + mostAhead, inputs_.size());
    }
    if (entry >= coldUntil_) {
        return;
    }
    const std::lock_guard lock(mutex_);
    next_ = std::max(next_, entry);
    end_ = std::min(entry + window_, inputs_.size());
    wanted_.notify_all();
    try {
        while (helpers_.size() < helperThreads) {
            helpers_.emplace_back([this] { help(); });
        }
    } catch (const std::system_error&) {
        coldUntil_ = 0; // The batch does without.
    }
}

void ReadAhead::help() {
    std::unique_lock lock(mutex_);
    while (true) {
        wanted_.wait(lock, [&] { return stopping_ || next_ < end_; });
        if (stopping_) {
            return;
        }
        const std::size_t first = next_;
        const std::size_t last = next_ = std::min(end_, first + window_ / fewestAhead);
        lock.unlock();
        std::uint64_t bytes = 1;
        for (std::size_t entry = first; entry < last; ++entry) {
            bytes += startReading(inputs_.path(entry), bytesOfEach);
        }
        lock.lock();
        window_ =
            std::clamp<std::size_t>(bytesAhead * (last - first) / bytes, fewestAhead, mostAhead);
    }
}

} // namespace txs::engine
