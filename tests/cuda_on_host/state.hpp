#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cuda/driver.hpp"

// A stand-in for NVIDIA's driver, with two cards. It promises no more than cuda.h does: what that
// leaves undefined, or allows to fail, is refused here.

#define DRIVER_FUNCTION extern "C" __attribute__((visibility("default"))) CUresult

namespace txs::on_host {

inline const auto invalidValue = static_cast<CUresult>(1);
inline const auto outOfMemory = static_cast<CUresult>(2);
inline const auto notInitialized = static_cast<CUresult>(3);
inline const auto noDevice = static_cast<CUresult>(100);
inline const auto invalidDevice = static_cast<CUresult>(101);
inline const auto invalidContext = static_cast<CUresult>(201);
inline const auto invalidPtx = static_cast<CUresult>(218);
inline const auto invalidHandle = static_cast<CUresult>(400);
inline const auto notFound = static_cast<CUresult>(500);
inline const auto contextIsDestroyed = static_cast<CUresult>(709);
inline const auto launchFailed = static_cast<CUresult>(719);
inline const auto notWhileCapturing = static_cast<CUresult>(900);

inline constexpr int cards = 2;
inline constexpr std::size_t cardBytes = std::size_t{1} << 30;

/// The work of one stream. It is done as late as it may be, when something waits for it. So memory
/// that is changed or freed too soon gives a wrong answer every time, where a card would give one
/// now and then.
struct Work {
    std::deque<std::function<void()>> queued;
    std::uint64_t done = 0;
};

/// What a stream had been given at some moment.
struct Mark {
    std::shared_ptr<Work> work{};
    std::uint64_t count = 0;

    static Mark endOf(const std::shared_ptr<Work>& work) {
        return {work, work->done + work->queued.size()};
    }
    [[nodiscard]] bool passed() const { return !work || work->done >= count; }
    void wait() const;
};

/// Streams, events or modules. An address is never given out twice, so a dead handle stays dead.
template <typename Object> class Handles {
public:
    Object* add(Object object) {
        return *live_.insert(&all_.emplace_back(std::move(object))).first;
    }
    [[nodiscard]] bool has(Object* handle) const { return live_.contains(handle); }
    [[nodiscard]] const std::set<Object*>& live() const { return live_; }

    CUresult destroy(Object* handle) {
        if (live_.erase(handle) == 0) {
            return invalidHandle;
        }
        *handle = {};
        return CUDA_SUCCESS;
    }
    void destroyAllOf(CUcontext context) {
        std::erase_if(live_, [&](const Object* object) { return object->context == context; });
    }

private:
    std::deque<Object> all_;
    std::set<Object*> live_;
};

/// It is never destroyed, as a static object may use the driver while the program ends.
template <typename State> State& lasting() {
    static State& state = *new State;
    return state;
}

template <typename Value> CUresult give(void* to, Value value) {
    *static_cast<Value*>(to) = value;
    return CUDA_SUCCESS;
}

/// Runs a driver function, while no other thread does.
CUresult inTurn(const std::function<CUresult()>& body);
/// The same for one that needs a current context, which works.
CUresult inContext(const std::function<CUresult()>& body);
/// The same for one that may wait for the whole context, and so spoils the capture of a graph.
CUresult outsideCapture(const std::function<CUresult()>& body);

CUcontext currentContext();
/// What cuGetErrorString says of that result from now on.
void explain(CUresult result, std::string text);

/// Fails unless the stream is the current context's.
CUresult enqueue(CUstream stream, std::function<void()> work);

// When a context ends.
void destroyMemoryOf(CUcontext context);
void destroyModulesOf(CUcontext context);
void destroyStreamsOf(CUcontext context);

} // namespace txs::on_host

struct CUctx_st {
    int card = 0;
    /// A primary context ends with its last user, and starts empty for the next.
    int users = 0;
    /// After a kernel's fault it refuses all work.
    bool ruined = false;
    CUstream legacyStream = nullptr;
    std::map<int, CUstream> streamOfThread{};
    /// That of destroyed streams, which is still done.
    std::vector<txs::on_host::Mark> orphans{};
};
