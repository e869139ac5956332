#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace txs {

/// Splits one piece of work across cores. Threads start on first use, so a small job pays nothing.
class ThreadPool {
public:
    /// `threads` counts the caller. 0 means every core that the process may use.
    explicit ThreadPool(int threads = 0);
    ~ThreadPool();
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;

    /// The cores that the process may use.
    static int availableCores();
    [[nodiscard]] int threads() const;

    /// Calls `task` with 0..count-1 and returns when all are done, rethrowing the first exception.
    /// Any thread may call it. While the pool is busy, the caller does all of its work itself.
    void forEach(std::size_t count, const std::function<void(std::size_t)>& task);

    /// For its lifetime, this thread does all of its work itself, in any pool.
    class Alone {
    public:
        explicit Alone(bool wanted);
        ~Alone();
        Alone(const Alone&) = delete;
        Alone& operator=(const Alone&) = delete;

    private:
        bool before_;
    };

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace txs
