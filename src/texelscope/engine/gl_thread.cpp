#include "engine/gl_thread.hpp"

#include <algorithm>
#include <chrono>
#include <future>

namespace txs::engine {

GlThread::GlThread(std::optional<int> index, const gl::DeviceOptions& options) {
    std::promise<void> promise;
    std::future<void> started = promise.get_future();
    thread_ = std::thread([this, index, options, promise = std::move(promise)]() mutable {
        std::optional<gl::HeadlessContext> context;
        std::optional<gl::Device> device;
        try {
            {
                const CpuStage stage(options.timeline, "compile (GL start-up)");
                context.emplace(index);
            }
            driver_ = device.emplace(options).driver();
        } catch (...) {
            promise.set_exception(std::current_exception());
            return;
        }
        promise.set_value();
        serve(*device);
    });
    try {
        started.get();
    } catch (...) {
        thread_.join();
        throw;
    }
}

GlThread::~GlThread() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

void GlThread::call(const Work& work, const std::function<bool()>& ready) {
    Task task{.work = &work, .ready = &ready};
    std::unique_lock lock(mutex_);
    tasks_.push_back(&task);
    wake_.notify_one();
    task.finished.wait(lock, [&] { return task.done; });
    if (task.failure) {
        std::rethrow_exception(task.failure);
    }
}

void GlThread::release(const std::function<void()>& free) noexcept {
    try {
        call([&](gl::Device&) { free(); });
    } catch (...) {
        return; // A device that fails here has already failed the work that used it.
    }
}

void GlThread::serve(gl::Device& device) {
    while (Task* task = nextTask()) {
        try {
            (*task->work)(device);
            device.pollTimers();
        } catch (...) {
            task->failure = std::current_exception();
        }
        const std::lock_guard lock(mutex_);
        task->done = true;
        task->finished.notify_one();
    }
}

GlThread::Task* GlThread::nextTask() {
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

} // namespace txs::engine
