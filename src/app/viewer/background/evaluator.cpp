#include "viewer/background/evaluator.hpp"

#include <chrono>
#include <utility>

#include "gl/plumbing/errors.hpp"
#include "viewer/background/pipeline.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {

Evaluator::Evaluator(SharedContext context, int textureLimit, int threads, Timeline* trace)
    : context_(std::move(context)), thread_([=, this] { serve(textureLimit, threads, trace); }) {}

Evaluator::~Evaluator() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
        ready_.reset();
    }
    changed_.notify_one();
    thread_.join();
}

std::uint64_t Evaluator::submit(Request request) {
    const std::lock_guard lock(mutex_);
    waiting_ = std::move(request);
    changed_.notify_one();
    return ++serial_;
}

std::shared_ptr<const Results> Evaluator::take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(ready_, nullptr);
}

void Evaluator::post(Results results) {
    const std::lock_guard lock(mutex_);
    if (!stopping_) {
        ready_ = std::make_shared<const Results>(std::move(results));
        wakeWindow();
    }
}

bool Evaluator::shouldCancel() {
    // A quick filter runs to its end, or a slider in motion would never show a result.
    constexpr double patience = 0.3;
    const auto sideOf = [](const Request& request) {
        return request.rival ? std::optional(request.rival->side) : std::nullopt;
    };
    const std::lock_guard lock(mutex_);
    return stopping_ ||
           (waiting_ && nowSeconds() - startedAt_ > patience &&
            (waiting_->frame != running_.frame || waiting_->recipe != running_.recipe ||
             sideOf(*waiting_) != sideOf(running_) || waiting_->device != running_.device ||
             waiting_->sight.shrink != running_.sight.shrink));
}

bool Evaluator::staysIdle() {
    // Long enough for the window to draw the results, and for the next step of a slider to come.
    constexpr std::chrono::milliseconds pause(250);
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, pause, [&] { return stopping_ || waiting_; });
}

void Evaluator::serve(int textureLimit, int threads, Timeline* trace) {
    const std::shared_ptr<void> current = context_();
    gl::enableDebugOutput();
    const Pipeline::Hooks hooks{[&](const Results& results) { post(results); },
                                [&] {
                                    const std::lock_guard lock(mutex_);
                                    return stopping_ || waiting_;
                                },
                                [&] {
                                    const std::lock_guard lock(mutex_);
                                    return stopping_ ||
                                           (waiting_ && waiting_->frame == running_.frame);
                                },
                                [&] { return shouldCancel(); }};
    std::optional<Pipeline> pipeline;
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return stopping_ || waiting_; });
        if (stopping_) {
            return;
        }
        running_ = *std::exchange(waiting_, std::nullopt);
        const std::uint64_t serial = serial_;
        lock.unlock();
        try {
            if (!pipeline) {
                pipeline.emplace(hooks, textureLimit, threads, trace);
            }
            startedAt_ = nowSeconds();
            pipeline->evaluate(running_, serial);
            if (staysIdle()) {
                pipeline->studyWhileIdle(running_);
            }
        } catch (const std::exception& error) {
            post({.serial = serial,
                  .complete = true,
                  .frame = running_.frame,
                  .failure = messageOf(error)});
        }
        lock.lock();
    }
}

} // namespace txs::viewer
