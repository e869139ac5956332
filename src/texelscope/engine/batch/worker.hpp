#pragma once

#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/batch/task.hpp"

namespace txs::engine {

/// The worker threads. They start as work turns up, so one small file starts one.
class BatchTask::Crew {
public:
    explicit Crew(BatchTask& task) : task_(task), size_(task.workers_) {}
    ~Crew();
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;

    /// Starts the threads that the known work can use, and rethrows what ended any of them.
    void tend();

private:
    void work();

    BatchTask& task_;
    std::size_t size_;
    std::vector<std::thread> threads_;
    std::mutex mutex_;
    std::exception_ptr failure_;
};

} // namespace txs::engine
