#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "cuda/driver.hpp"

#define DRIVER_FUNCTION extern "C" __attribute__((visibility("default"))) CUresult

namespace txs::on_host {

/// It does its work as late as it may, when something waits for it. So memory that is changed or
/// freed too soon gives a wrong answer every time, where a card would give one now and then.
struct Work {
    std::deque<std::function<void()>> queued;
    std::uint64_t done = 0;

    void runUntil(std::uint64_t count);
};

inline const auto invalidValue = static_cast<CUresult>(1);
inline const auto outOfMemory = static_cast<CUresult>(2);
inline const auto noDevice = static_cast<CUresult>(100);
inline const auto invalidContext = static_cast<CUresult>(201);
inline const auto invalidHandle = static_cast<CUresult>(400);

CUcontext currentContext();

/// Runs a driver function, while no other thread does.
CUresult inTurn(const std::function<CUresult()>& body);
/// The same for one that needs a current context.
CUresult inContext(const std::function<CUresult()>& body);
/// Fails unless the stream is the current context's.
CUresult enqueue(CUstream stream, std::function<void()> work);

} // namespace txs::on_host

struct CUstream_st {
    CUcontext context;
    std::shared_ptr<txs::on_host::Work> work = std::make_shared<txs::on_host::Work>();
    bool capturing = false;
};

struct CUctx_st {
    int card;
    CUstream_st defaultStream{this};
};
