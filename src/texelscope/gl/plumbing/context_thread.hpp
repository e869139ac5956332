#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace txs::gl {

/// A thread that runs what other threads hand it, so that one context serves them all.
class ContextThread {
public:
    ContextThread() = default;
    ~ContextThread();
    ContextThread(const ContextThread&) = delete;
    ContextThread& operator=(const ContextThread&) = delete;

    /// Returns when the work is done, and rethrows what it threw. While `ready` is false, other
    /// callers' work goes first, so that waiting for one result never leaves the GPU idle.
    /// The work may call it too.
    void call(const std::function<void()>& work, const std::function<bool()>& ready = {});

private:
    struct Task {
        const std::function<void()>* work = nullptr;
        const std::function<bool()>* ready = nullptr;
        bool done = false;
        std::exception_ptr failure{};
        std::condition_variable finished{};
    };

    void serve();
    Task* nextTask();

    std::mutex mutex_;
    std::condition_variable wake_;
    std::vector<Task*> tasks_;
    bool stopping_ = false;
    std::thread thread_{[this] { serve(); }};
};

} // namespace txs::gl
