#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "viewer/background/results.hpp"
#include "viewer/window.hpp"

namespace txs::viewer {

/// Runs the pipeline on a thread and a context of its own, so that the window never waits for it.
/// The textures of its results die with it.
class Evaluator {
public:
    Evaluator(SharedContext context, int textureLimit, int threads, Timeline* trace);
    ~Evaluator();
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;

    /// Replaces any request that has not been started. Returns its serial.
    std::uint64_t submit(Request request);

    /// The latest results, once. Null if there are no new ones.
    std::shared_ptr<const Results> take();

private:
    void serve(int textureLimit, int threads, Timeline* trace);
    void post(Results results);
    bool shouldCancel();
    /// Waits a moment. True if no request has come.
    bool staysIdle();

    SharedContext context_;
    /// The thread's own.
    Request running_;
    double startedAt_ = 0;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<Request> waiting_;
    std::uint64_t serial_ = 0;
    std::shared_ptr<const Results> ready_;
    bool stopping_ = false;
    std::thread thread_;
};

} // namespace txs::viewer
