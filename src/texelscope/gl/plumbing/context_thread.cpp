#include "gl/plumbing/context_thread.hpp"

#include <algorithm>
#include <chrono>

namespace txs::gl {

ContextThread::~ContextThread() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

void ContextThread::call(const std::function<void()>& work, const std::function<bool()>& ready) {
    if (std::this_thread::get_id() == thread_.get_id()) {
        work();
        return;
    }
    Task task{.work = &work, .ready = &ready};
    std::unique_lock lock(mutex_);
    tasks_.push_back(&task);
    wake_.notify_one();
    task.finished.wait(lock, [&] { return task.done; });
    if (task.failure) {
        std::rethrow_exception(task.failure);
    }
}

void ContextThread::serve() {
    while (Task* task = nextTask()) {
        try {
            (*task->work)();
        } catch (...) {
            task->failure = std::current_exception();
        }
        const std::lock_guard lock(mutex_);
        task->done = true;
        task->finished.notify_one();
    }
}

ContextThread::Task* ContextThread::nextTask() {
    constexpr int pollsBeforeBlocking = 20;
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
    for (int poll = 0; !tasks_.empty(); ++poll) {
        const auto found = std::find_if(tasks_.begin(), tasks_.end(), [&](const Task* task) {
            return poll >= pollsBeforeBlocking || !*task->ready || (*task->ready)();
        });
        if (found != tasks_.end()) {
            Task* task = *found;
            tasks_.erase(found);
            return task;
        }
        wake_.wait_for(lock, std::chrono::microseconds(30));
    }
    return nullptr;
}

} // namespace txs::gl
