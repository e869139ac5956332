#include "state.hpp"

using namespace txs::on_host;

struct CUevent_st {
    CUcontext context;
    bool timed;
    std::shared_ptr<Work> work{};
    std::uint64_t after = 0;
    int queries = 0;

    [[nodiscard]] bool passed() const { return !work || work->done >= after; }
    void wait() const {
        if (work) {
            work->runUntil(after);
        }
    }
};

namespace txs::on_host {
namespace {

/// 0, 1 and 2 name default streams.
CUstream_st& resolve(CUstream stream) {
    return txs::cuda::addressOf(stream) <= 2 ? currentContext()->defaultStream : *stream;
}

} // namespace

void Work::runUntil(std::uint64_t count) {
    for (; done < count; ++done) {
        queued.front()();
        queued.pop_front();
    }
}

CUresult inTurn(const std::function<CUresult()>& body) {
    static std::recursive_mutex mutex;
    const std::lock_guard lock(mutex);
    return body();
}

CUresult inContext(const std::function<CUresult()>& body) {
    return currentContext() == nullptr ? invalidContext : inTurn(body);
}

CUresult enqueue(CUstream stream, std::function<void()> work) {
    return inContext([&] {
        if (resolve(stream).context != currentContext()) {
            return invalidHandle;
        }
        resolve(stream).work->queued.push_back(std::move(work));
        return CUDA_SUCCESS;
    });
}

} // namespace txs::on_host

DRIVER_FUNCTION cuStreamCreate(CUstream* stream, unsigned) {
    return inContext([&] {
        *stream = new CUstream_st{currentContext()};
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuStreamDestroy_v2(CUstream stream) {
    delete stream;
    return CUDA_SUCCESS;
}

DRIVER_FUNCTION cuStreamGetCtx(CUstream stream, CUcontext* context) {
    return inContext([&] {
        *context = resolve(stream).context;
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuStreamIsCapturing(CUstream stream, int* status) {
    return inContext([&] {
        *status = resolve(stream).capturing ? 1 : 0;
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuStreamBeginCapture_v2(CUstream stream, int) {
    stream->capturing = true;
    return CUDA_SUCCESS;
}

DRIVER_FUNCTION cuStreamEndCapture(CUstream stream, void**) {
    stream->capturing = false;
    return CUDA_SUCCESS;
}

DRIVER_FUNCTION cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
    return inContext([&] { return enqueue(stream, [asItIsNow = *event] { asItIsNow.wait(); }); });
}

DRIVER_FUNCTION cuEventCreate(CUevent* event, unsigned flags) {
    return inContext([&] {
        *event = new CUevent_st{currentContext(), (flags & CU_EVENT_DISABLE_TIMING) == 0};
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuEventDestroy_v2(CUevent event) {
    delete event;
    return CUDA_SUCCESS;
}

DRIVER_FUNCTION cuEventRecord(CUevent event, CUstream stream) {
    return inContext([&] {
        if (event->context != resolve(stream).context) {
            return invalidHandle;
        }
        event->work = resolve(stream).work;
        event->after = event->work->done + event->work->queued.size();
        event->queries = 0;
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuEventSynchronize(CUevent event) {
    return inContext([&] {
        event->wait();
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuEventQuery(CUevent event) {
    return inContext([&] {
        // One who only polls must get there in the end.
        if (++event->queries > 100) {
            event->wait();
        }
        return event->passed() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
    });
}

DRIVER_FUNCTION cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    return inContext([&] {
        *milliseconds = 0;
        return !start->timed || !end->timed || !start->work || !end->work ? invalidHandle
               : start->passed() && end->passed()                         ? CUDA_SUCCESS
                                                                          : CUDA_ERROR_NOT_READY;
    });
}
