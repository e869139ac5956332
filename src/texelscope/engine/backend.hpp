#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/thread_pool.hpp"
#include "core/timeline.hpp"
#include "engine/job.hpp"
#include "engine/processor.hpp"

namespace txs::engine {

class GlThread;

enum class DeviceKind : std::uint8_t { Auto, Cpu, Gl };

struct DeviceRequest {
    DeviceKind kind = DeviceKind::Auto;
    /// A position in gl::listDevices.
    std::optional<int> index{};
    /// Why the kind is not Auto, for `Backend::describe`.
    std::string reason = "as asked";
    /// 0 means every core.
    int threads = 0;
    /// Lowers the driver's texture size. 0 keeps it.
    int textureLimit = 0;
    /// May be null.
    Timeline* timeline = nullptr;
};

/// The device that a job runs on. GL gets a headless context on a thread of its own, so the
/// caller's context is never touched.
class Backend {
public:
    /// Auto takes the faster device for the job, and GL where the job has no CPU form.
    /// Throws Error if GL is needed and cannot be had.
    explicit Backend(const DeviceRequest& request, const Job& job = {});
    ~Backend();
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;

    /// Null on the CPU device.
    [[nodiscard]] GlThread* gl() const { return gl_.get(); }
    [[nodiscard]] ThreadPool& pool() { return pool_; }
    [[nodiscard]] Timeline* timeline() const { return timeline_; }
    /// Such as "cpu, 8 threads" or "gl, RENDERER".
    [[nodiscard]] std::string name() const;
    /// The name, and why this device was taken.
    [[nodiscard]] std::string describe() const { return name() + " (" + reason_ + ")"; }

    /// Calls `work` with a new processor, on the device's thread. Its stages are in the timeline
    /// when this returns.
    void withProcessor(const std::function<void(Processor&)>& work);

private:
    void choose(const DeviceRequest& request, const Job& job);

    ThreadPool pool_;
    Timeline* timeline_;
    std::unique_ptr<GlThread> gl_;
    std::string reason_;
};

} // namespace txs::engine
