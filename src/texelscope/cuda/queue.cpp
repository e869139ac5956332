#include "cuda/queue.hpp"

#include <exception>

#include "core/error.hpp"

namespace txs::cuda {
namespace {

// A host that runs ahead waits at these, so that its pinned memory stops growing.
constexpr std::size_t mostFlights = 32;
constexpr std::size_t mostHeldBytes = std::size_t{128} << 20;

/// CU_STREAM_PER_THREAD is another stream on each thread.
constexpr std::uintptr_t perThreadStream = 2;

constexpr std::string_view joining = "joining two streams";
constexpr std::string_view waiting = "waiting for the card";

bool hasPassed(const Driver& driver, const Event& event) {
    const CUresult result = driver.cuEventQuery(event.get());
    if (result == CUDA_ERROR_NOT_READY) {
        return false;
    }
    driver.check(result, waiting);
    return true;
}

} // namespace

bool Fence::passed() const {
    if (!event_) {
        return true;
    }
    const Context::Entered entered(*context_);
    return hasPassed(context_->driver(), event_);
}

void Fence::wait() const {
    if (event_) {
        const Context::Entered entered(*context_);
        context_->driver().check(context_->driver().cuEventSynchronize(event_.get()), waiting);
    }
}

void Queue::Turn::hold(Loan pinned, std::size_t bytes) {
    held_.push_back(std::move(pinned));
    heldBytes_ += bytes;
}

void Queue::Turn::copy(Byte* to, const Byte* from, std::size_t bytes) {
    if (bytes > 0) {
        queue_.driver_.check(
            queue_.driver_.cuMemcpyAsync(addressOf(to), addressOf(from), bytes, queue_.stream_),
            "copying");
    }
}

void Queue::Turn::copyRows(const CUDA_MEMCPY2D& rows) {
    queue_.driver_.check(queue_.driver_.cuMemcpy2DAsync_v2(&rows, queue_.stream_), "copying rows");
}

void Queue::Turn::set(Byte* memory, Byte value, std::size_t bytes) {
    queue_.driver_.check(
        queue_.driver_.cuMemsetD8Async(addressOf(memory), value, bytes, queue_.stream_),
        "setting memory");
}

void Queue::Turn::launchWith(CUfunction kernel, std::uint64_t blocks, const void* job) {
    if (blocks > INT32_MAX) {
        throw Error("the work is too much for one CUDA launch; give fewer frames or regions");
    }
    if (blocks > 0) {
        void* parameter = const_cast<void*>(job);
        queue_.driver_.check(queue_.driver_.cuLaunchKernel(kernel, static_cast<unsigned>(blocks), 1,
                                                           1, blockThreads, 1, 1, 0, queue_.stream_,
                                                           &parameter, nullptr),
                             "starting a kernel");
    }
}

Queue::Queue(std::shared_ptr<const Context> context, std::optional<CUstream> stream,
             Timeline* timeline)
    : context_(std::move(context)), driver_(context_->driver()), timeline_(timeline),
      deviceMemory_(std::make_shared<MemoryPool>(context_, MemoryPool::Place::Device)),
      pinnedMemory_(std::make_shared<MemoryPool>(context_, MemoryPool::Place::Pinned)),
      events_(std::make_shared<EventPool>(context_,
                                          timeline != nullptr ? 0 : CU_EVENT_DISABLE_TIMING)) {
    if (stream) {
        setStream(*stream);
    } else {
        useOwnStream();
    }
}

Queue::~Queue() {
    context_->release([&] {
        if (last_) {
            driver_.cuEventSynchronize(last_.get());
        }
        if (ownStream_ != nullptr) {
            driver_.cuStreamDestroy_v2(ownStream_);
        }
    });
}

void Queue::setStream(CUstream stream) {
    context_->requireOwnStream(stream);
    const std::lock_guard lock(mutex_);
    stream_ = stream;
    // An equal handle may be a new stream, in the place of one that was destroyed.
    streamChanged_ = true;
}

CUstream Queue::useOwnStream() {
    const std::lock_guard lock(mutex_);
    if (ownStream_ == nullptr) {
        const Context::Entered entered(*context_);
        driver_.check(driver_.cuStreamCreate(&ownStream_, CU_STREAM_NON_BLOCKING),
                      "making a stream");
    }
    streamChanged_ = streamChanged_ || stream_ != ownStream_;
    return stream_ = ownStream_;
}

void Queue::follow(CUstream other) {
    context_->requireOwnStream(other);
    const std::lock_guard lock(mutex_);
    const Context::Entered entered(*context_);
    refuseCapture(other);
    prepareStream();
    const Event theirs = events_->borrow();
    driver_.check(driver_.cuEventRecord(theirs.get(), other), joining);
    driver_.check(driver_.cuStreamWaitEvent(stream_, theirs.get(), 0), joining);
    // So that the wait still holds after a change of stream.
    Event joined = events_->borrow();
    driver_.check(driver_.cuEventRecord(joined.get(), stream_), joining);
    last_ = std::move(joined);
}

void Queue::precede(CUstream other) {
    const std::lock_guard lock(mutex_);
    const Context::Entered entered(*context_);
    refuseCapture(other);
    if (last_) {
        driver_.check(driver_.cuStreamWaitEvent(other, last_.get(), 0), joining);
    }
}

void Queue::refuseCapture(CUstream stream) const {
    int capturing = 0;
    driver_.check(driver_.cuStreamIsCapturing(stream, &capturing), "asking about the stream");
    if (capturing != 0) {
        throw Error("the stream is being captured in a CUDA graph, whose replays would use memory "
                    "that has been given back; make this call outside the capture");
    }
}

void Queue::prepareStream() {
    refuseCapture(stream_);
    if (last_ && (streamChanged_ || addressOf(stream_) == perThreadStream)) {
        driver_.check(driver_.cuStreamWaitEvent(stream_, last_.get(), 0), joining);
    }
    streamChanged_ = false;
}

Fence Queue::run(const Stage& stage, const std::function<void(Turn&)>& work) {
    const std::lock_guard lock(mutex_);
    const Context::Entered entered(*context_);
    prepareStream();
    while (flights_.size() >= mostFlights || heldBytes_ > mostHeldBytes) {
        driver_.check(driver_.cuEventSynchronize(flights_.front().end.get()), waiting);
        retireFirst();
    }

    constexpr std::string_view recording = "recording an event";
    Flight flight{.start = {}, .end = events_->borrow(), .stage = {}, .held = {}};
    if (timeline_ != nullptr) {
        flight.start = events_->borrow();
        flight.stage = {stage.kind, stageName(stage.kind, stage.detail),
                        Clock::Gpu, nowSeconds(),
                        0,          stage.bytes};
        driver_.check(driver_.cuEventRecord(flight.start.get(), stream_), recording);
    }
    // What was queued before a failure still needs its fence.
    Turn turn(*this);
    std::exception_ptr failure;
    try {
        work(turn);
    } catch (...) {
        failure = std::current_exception();
    }
    driver_.check(driver_.cuEventRecord(flight.end.get(), stream_), recording);
    last_ = flight.end;
    if (flight.start || !turn.held_.empty()) {
        flight.held = std::move(turn.held_);
        flight.heldBytes = turn.heldBytes_;
        heldBytes_ += flight.heldBytes;
        flights_.push_back(std::move(flight));
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
    return {context_, last_};
}

CUfunction Queue::load(std::string_view unit, const std::string& name) {
    if (const CUfunction known = context_->loaded(name)) {
        return known;
    }
    {
        const std::lock_guard lock(mutex_);
        const Context::Entered entered(*context_);
        refuseCapture(stream_);
    }
    const CpuStage stage(timeline_, StageKind::Compile);
    return context_->function(unit, name);
}

Loan Queue::borrowFrom(MemoryPool& pool, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const Context::Entered entered(*context_);
    // Within a capture, even asking after an event would spoil it.
    prepareStream();
    if (&pool == pinnedMemory_.get()) {
        retirePassed();
    }
    try {
        return pool.borrow(bytes);
    } catch (const OutOfMemory&) {
        waitForLast();
        pool.freeIdle();
        return pool.borrow(bytes);
    }
}

void Queue::freeIdle() {
    const std::lock_guard lock(mutex_);
    const Context::Entered entered(*context_);
    waitForLast();
    deviceMemory_->freeIdle();
    pinnedMemory_->freeIdle();
}

void Queue::retireFirst() {
    Flight flight = std::move(flights_.front());
    flights_.pop_front();
    heldBytes_ -= flight.heldBytes;
    if (flight.start) {
        float milliseconds = 0;
        driver_.check(
            driver_.cuEventElapsedTime(&milliseconds, flight.start.get(), flight.end.get()),
            "timing a stage");
        flight.stage.seconds = milliseconds / 1e3;
        timeline_->record(std::move(flight.stage));
    }
}

void Queue::retirePassed() {
    while (!flights_.empty() && hasPassed(driver_, flights_.front().end)) {
        retireFirst();
    }
}

void Queue::waitForLast() {
    Fence(context_, last_).wait();
    while (!flights_.empty()) {
        retireFirst();
    }
}

void Queue::poll() {
    const std::lock_guard lock(mutex_);
    const Context::Entered entered(*context_);
    retirePassed();
}

void Queue::finish() {
    const std::lock_guard lock(mutex_);
    const Context::Entered entered(*context_);
    waitForLast();
}

} // namespace txs::cuda
