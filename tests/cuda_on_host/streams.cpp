// Streams and events.

#include <algorithm>
#include <atomic>
#include <utility>

#include "state.hpp"

using namespace txs::on_host;

struct CUstream_st {
    CUcontext context = nullptr;
    /// Whether it and the legacy default stream wait for each other.
    bool blocking = false;
    std::shared_ptr<Work> work{};
    bool capturing = false;
};

struct CUevent_st {
    CUcontext context = nullptr;
    bool timed = false;
    Mark mark{};
    int queries = 0;
};

namespace {

Handles<CUstream_st>& streams() {
    return lasting<Handles<CUstream_st>>();
}
Handles<CUevent_st>& events() {
    return lasting<Handles<CUevent_st>>();
}

CUstream newStream(bool blocking) {
    return streams().add({currentContext(), blocking, std::make_shared<Work>()});
}

std::vector<CUstream> streamsOf(CUcontext context) {
    std::vector<CUstream> found;
    std::ranges::copy_if(streams().live(), std::back_inserter(found),
                         [context](CUstream stream) { return stream->context == context; });
    return found;
}

/// 0 and 1 name the current context's legacy default stream, and 2 the calling thread's own.
CUresult onStream(CUstream handle, const std::function<CUresult(CUstream_st&)>& body) {
    static std::atomic<int> threads = 0;
    thread_local const int thread = ++threads;
    return inContext([&] {
        if (const CUdeviceptr number = txs::cuda::addressOf(handle); number <= 2) {
            CUctx_st& context = *currentContext();
            CUstream& standing =
                number == 2 ? context.streamOfThread[thread] : context.legacyStream;
            handle = standing = standing != nullptr ? standing : newStream(true);
        }
        return streams().has(handle) ? body(*handle) : invalidHandle;
    });
}

CUresult onEvent(CUevent handle, const std::function<CUresult(CUevent_st&)>& body) {
    return inContext([&] { return events().has(handle) ? body(*handle) : invalidHandle; });
}

/// Puts in the waits between the legacy default stream and the blocking ones.
CUresult awaitImplicitly(CUstream_st& stream) {
    const CUstream_st* legacy = stream.context->legacyStream;
    if (!stream.blocking) {
        return CUDA_SUCCESS;
    }
    std::vector<Mark> marks;
    for (const CUstream_st* other : streamsOf(stream.context)) {
        if (other->blocking && (other == legacy) != (&stream == legacy)) {
            if (other->capturing) {
                return notWhileCapturing;
            }
            marks.push_back(Mark::endOf(other->work));
        }
    }
    std::erase_if(marks, std::mem_fn(&Mark::passed));
    if (!marks.empty()) {
        stream.work->queued.emplace_back([marks] { std::ranges::for_each(marks, &Mark::wait); });
    }
    return CUDA_SUCCESS;
}

} // namespace

namespace txs::on_host {

void Mark::wait() const {
    while (!passed()) {
        work->queued.front()();
        work->queued.pop_front();
        ++work->done;
    }
}

CUresult enqueue(CUstream handle, std::function<void()> work) {
    return onStream(handle, [&](CUstream_st& stream) {
        const CUresult result =
            stream.context == currentContext() ? awaitImplicitly(stream) : invalidHandle;
        if (result == CUDA_SUCCESS) {
            stream.work->queued.push_back(std::move(work));
        }
        return result;
    });
}

CUresult outsideCapture(const std::function<CUresult()>& body) {
    return inContext([&] {
        return std::ranges::any_of(streamsOf(currentContext()), &CUstream_st::capturing)
                   ? notWhileCapturing
                   : body();
    });
}

void destroyStreamsOf(CUcontext context) {
    for (const CUstream_st* stream : streamsOf(context)) {
        context->orphans.push_back(Mark::endOf(stream->work));
    }
    // Its work is never done.
    for (const Mark& mark : context->orphans) {
        mark.work->done = mark.count;
        mark.work->queued.clear();
    }
    streams().destroyAllOf(context);
    events().destroyAllOf(context);
}

} // namespace txs::on_host

DRIVER_FUNCTION cuCtxSynchronize() {
    return outsideCapture([] {
        for (const CUstream_st* stream : streamsOf(currentContext())) {
            Mark::endOf(stream->work).wait();
        }
        std::ranges::for_each(std::exchange(currentContext()->orphans, {}), &Mark::wait);
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuStreamCreate(CUstream* stream, unsigned flags) {
    return inContext([&] { return give(stream, newStream(flags != CU_STREAM_NON_BLOCKING)); });
}

DRIVER_FUNCTION cuStreamDestroy_v2(CUstream stream) {
    return inContext([&] {
        if (streams().has(stream) && !stream->work->queued.empty()) {
            stream->context->orphans.push_back(Mark::endOf(stream->work));
        }
        return streams().destroy(stream);
    });
}

DRIVER_FUNCTION cuStreamSynchronize(CUstream handle) {
    return onStream(handle, [](CUstream_st& stream) {
        const CUresult result = stream.capturing ? notWhileCapturing : awaitImplicitly(stream);
        if (result == CUDA_SUCCESS) {
            Mark::endOf(stream.work).wait();
        }
        return result;
    });
}

DRIVER_FUNCTION cuStreamGetCtx(CUstream handle, CUcontext* context) {
    return onStream(handle, [&](CUstream_st& stream) { return give(context, stream.context); });
}

DRIVER_FUNCTION cuStreamIsCapturing(CUstream handle, int* status) {
    return onStream(handle,
                    [&](CUstream_st& stream) { return give<int>(status, stream.capturing); });
}

DRIVER_FUNCTION cuStreamBeginCapture_v2(CUstream handle, int) {
    return onStream(handle, [](CUstream_st& stream) {
        return &stream == stream.context->legacyStream ? notWhileCapturing
                                                       : give(&stream.capturing, true);
    });
}

DRIVER_FUNCTION cuStreamEndCapture(CUstream handle, void**) {
    return onStream(handle, [](CUstream_st& stream) { return give(&stream.capturing, false); });
}

DRIVER_FUNCTION cuStreamWaitEvent(CUstream stream, CUevent handle, unsigned) {
    return onEvent(handle, [&](CUevent_st& event) {
        return enqueue(stream, [asItIsNow = event.mark] { asItIsNow.wait(); });
    });
}

DRIVER_FUNCTION cuEventCreate(CUevent* event, unsigned flags) {
    return inContext([&] {
        return give(event,
                    events().add({currentContext(), (flags & CU_EVENT_DISABLE_TIMING) == 0}));
    });
}

DRIVER_FUNCTION cuEventDestroy_v2(CUevent event) {
    return inContext([&] { return events().destroy(event); });
}

DRIVER_FUNCTION cuEventRecord(CUevent event, CUstream handle) {
    return onStream(handle, [&](CUstream_st& stream) {
        const CUresult result = events().has(event) && event->context == stream.context
                                    ? awaitImplicitly(stream)
                                    : invalidHandle;
        if (result == CUDA_SUCCESS) {
            event->mark = Mark::endOf(stream.work);
            event->queries = 0;
        }
        return result;
    });
}

DRIVER_FUNCTION cuEventSynchronize(CUevent handle) {
    return onEvent(handle, [](CUevent_st& event) {
        event.mark.wait();
        return CUDA_SUCCESS;
    });
}

DRIVER_FUNCTION cuEventQuery(CUevent handle) {
    return onEvent(handle, [](CUevent_st& event) {
        // One who only polls must get there in the end.
        if (++event.queries > 100) {
            event.mark.wait();
        }
        return event.mark.passed() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
    });
}

DRIVER_FUNCTION cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    return inContext([&] {
        for (CUevent event : {start, end}) {
            if (!events().has(event) || !event->timed || !event->mark.work) {
                return invalidHandle;
            }
        }
        return start->mark.passed() && end->mark.passed() ? give(milliseconds, 0.0F)
                                                          : CUDA_ERROR_NOT_READY;
    });
}
