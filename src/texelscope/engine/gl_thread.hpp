#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "gl/device.hpp"

namespace txs::engine {

/// A headless context and its device, on a thread that runs what other threads hand it.
class GlThread {
public:
    using Work = std::function<void(gl::Device&)>;

    /// Throws Error, saying what was found and what to install.
    GlThread(std::optional<int> index, const gl::DeviceOptions& options);
    ~GlThread();
    GlThread(const GlThread&) = delete;
    GlThread& operator=(const GlThread&) = delete;

    [[nodiscard]] const gl::DriverInfo& driver() const { return driver_; }

    /// Returns when the work is done, and rethrows what it threw. While `ready` is false, other
    /// callers' work goes first, so that waiting for one result never leaves the GPU idle.
    void call(const Work& work, const std::function<bool()>& ready = {});
    /// For destructors: frees GL objects, and throws nothing.
    void release(const std::function<void()>& free) noexcept;

private:
    struct Task {
        const Work* work = nullptr;
        const std::function<bool()>* ready = nullptr;
        bool done = false;
        std::exception_ptr failure{};
        std::condition_variable finished{};
    };

    void serve(gl::Device& device);
    Task* nextTask();

    gl::DriverInfo driver_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::vector<Task*> tasks_;
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace txs::engine
