#include "viewer/background/tasks.hpp"

#include "core/error.hpp"
#include "viewer/window.hpp"

namespace txs::viewer {

Tasks::~Tasks() {
    for (const auto& task : running_) {
        task->cancelled = true;
    }
    for (const auto& task : running_) {
        task->thread_.join();
    }
}

std::weak_ptr<Task> Tasks::start(std::string label, std::function<Task::Finish(Task&)> work,
                                 bool essential) {
    auto started = std::make_shared<Task>();
    started->label = std::move(label);
    started->essential = essential;
    started->work_ = std::move(work);
    started->thread_ = std::thread([&task = *started] {
        try {
            task.finish_ = task.work_(task);
        } catch (const std::exception& error) {
            task.finish_ = [message = messageOf(error)] { throw Error(message); };
        }
        task.done_ = true;
        wakeWindow();
    });
    return running_.emplace_back(std::move(started));
}

bool Tasks::collect() {
    const auto done = std::find_if(running_.begin(), running_.end(),
                                   [](const auto& task) { return task->done_.load(); });
    if (done == running_.end()) {
        return false;
    }
    (*done)->thread_.join();
    const Task::Finish finish = (*done)->cancelled ? nullptr : std::move((*done)->finish_);
    running_.erase(done);
    try {
        if (finish) {
            finish();
        }
    } catch (const std::exception& error) {
        failed_(messageOf(error));
    }
    collect();
    return true;
}

void cancel(const std::weak_ptr<Task>& task) {
    if (const auto running = task.lock()) {
        running->cancelled = true;
    }
}

std::string messageOf(const std::exception& error) {
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr
               ? "out of memory; close other programs, or open a smaller image"
               : error.what();
}

} // namespace txs::viewer
