#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace txs::viewer {

/// A piece of work on a thread of its own.
class Task {
public:
    /// What the work leaves for the window's thread to do. May be empty.
    using Finish = std::function<void()>;

    /// Shown in the status bar, unless it is empty.
    std::string label;
    /// It writes a file that the user asked for, so quitting waits for it.
    bool essential = false;
    /// From 0 to 1, or negative if unknown.
    std::atomic<double> progress = -1;
    /// The work should end soon. Its Finish is dropped.
    std::atomic<bool> cancelled = false;

private:
    friend class Tasks;
    std::function<Finish(Task&)> work_;
    Finish finish_;
    std::atomic<bool> done_ = false;
    std::thread thread_;
};

class Tasks {
public:
    /// `failed` gets the message of an exception from the work or its Finish.
    explicit Tasks(std::function<void(const std::string&)> failed) : failed_(std::move(failed)) {}
    /// Cancels every task, and waits.
    ~Tasks();
    Tasks(const Tasks&) = delete;
    Tasks& operator=(const Tasks&) = delete;

    /// The pointer expires when the task has been collected. What `work` has captured is
    /// destroyed then too, on the window's thread.
    std::weak_ptr<Task> start(std::string label, std::function<Task::Finish(Task&)> work,
                              bool essential = false);

    /// Finishes the tasks that are done. True if there were any.
    bool collect();

    [[nodiscard]] const std::vector<std::shared_ptr<Task>>& running() const { return running_; }

private:
    std::function<void(const std::string&)> failed_;
    std::vector<std::shared_ptr<Task>> running_;
};

void cancel(const std::weak_ptr<Task>& task);

/// One line for the user.
std::string messageOf(const std::exception& error);

} // namespace txs::viewer
