#include "core/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "core/cores.hpp"

namespace txs {
namespace {

thread_local bool workingAlone = false;

/// One call of forEach.
struct Job {
    std::size_t count = 0;
    const std::function<void(std::size_t)>* task = nullptr;
    std::atomic<std::size_t> next{0};
    std::atomic<bool> failed{false};
    std::exception_ptr failure{};

    void work() {
        try {
            for (std::size_t index = next++; index < count; index = next++) {
                (*task)(index);
            }
        } catch (...) {
            next = count;
            if (!failed.exchange(true)) {
                failure = std::current_exception();
            }
        }
    }
};

} // namespace

struct ThreadPool::State {
    /// 0 until someone asks, since counting the cores reads files.
    std::atomic<int> threads{0};
    std::atomic<bool> busy{false};
    std::vector<std::thread> workers;

    std::mutex mutex;
    std::condition_variable posted;
    std::condition_variable left;
    Job* job = nullptr;
    std::size_t openPlaces = 0;
    int working = 0;
    bool stopping = false;

    void serve() {
        std::unique_lock lock(mutex);
        while (true) {
            posted.wait(lock, [&] { return stopping || openPlaces > 0; });
            if (stopping) {
                return;
            }
            --openPlaces;
            ++working;
            Job& current = *job;
            lock.unlock();
            current.work();
            lock.lock();
            if (--working == 0) {
                left.notify_one();
            }
        }
    }

    void hire(std::size_t wanted) {
        try {
            while (workers.size() < wanted) {
                workers.emplace_back([this] { serve(); });
            }
        } catch (const std::exception&) {
            // The system has no more threads to give, and the work can be done with fewer.
            threads = static_cast<int>(workers.size()) + 1;
        }
    }

    void share(Job& shared, std::size_t helpers) {
        hire(helpers);
        std::unique_lock lock(mutex);
        job = &shared;
        openPlaces = helpers;
        lock.unlock();
        posted.notify_all();
        shared.work();
        lock.lock();
        // A worker that has not woken yet is not waited for.
        openPlaces = 0;
        left.wait(lock, [&] { return working == 0; });
        job = nullptr;
    }
};

ThreadPool::ThreadPool(int threads) : state_(std::make_unique<State>()) {
    state_->threads = std::max(threads, 0);
}

ThreadPool::~ThreadPool() {
    {
        const std::lock_guard lock(state_->mutex);
        state_->stopping = true;
    }
    state_->posted.notify_all();
    for (std::thread& worker : state_->workers) {
        worker.join();
    }
}

ThreadPool::Alone::Alone(bool wanted) : before_(workingAlone) {
    workingAlone = before_ || wanted;
}

ThreadPool::Alone::~Alone() {
    workingAlone = before_;
}

int ThreadPool::availableCores() {
    static const int cores = countUsableCores();
    return cores;
}

int ThreadPool::threads() const {
    const int chosen = state_->threads;
    return chosen > 0 ? chosen : availableCores();
}

void ThreadPool::forEach(std::size_t count, const std::function<void(std::size_t)>& task) {
    Job job{.count = count, .task = &task};
    if (count > 1 && !workingAlone && threads() > 1 && !state_->busy.exchange(true)) {
        state_->share(job, std::min(count, static_cast<std::size_t>(threads())) - 1);
        state_->busy = false;
    } else {
        job.work();
    }
    if (job.failure) {
        std::rethrow_exception(job.failure);
    }
}

} // namespace txs
