#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <pybind11/pybind11.h>

#include <texelscope/texelscope.hpp>

// The interpreter's side of a call: its lock, signals, warnings and errors.

namespace binding {

namespace py = pybind11;
namespace ts = texelscope;

/// Lets other threads run for its lifetime. The GIL is held before and after.
class Unlocked {
public:
    Unlocked() : thread_(PyEval_SaveThread()) {}
    ~Unlocked() { lock(); }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;

    /// On the same thread.
    template <typename Work> void withLock(const Work& work) {
        lock();
        const std::unique_ptr<Unlocked, void (*)(Unlocked*)> again(
            this, [](Unlocked* self) { self->thread_ = PyEval_SaveThread(); });
        work();
    }

private:
    void lock() noexcept;

    PyThreadState* thread_;
};

template <typename Work> auto withoutGil(const Work& work) {
    const Unlocked unlocked;
    return work();
}

/// Lines from the library's threads, which become warnings on the caller's.
class Notices {
public:
    [[nodiscard]] ts::Notify listener() const;
    /// With the GIL. It throws where warnings are errors.
    void warn() const;

private:
    struct Lines {
        std::mutex mutex;
        std::vector<std::string> waiting;
    };
    std::shared_ptr<Lines> lines_ = std::make_shared<Lines>();
};

/// A long call, made without the GIL. Now and then it looks for Ctrl+C and tells of its progress.
class LongCall {
public:
    /// `progress` is None, or takes what is done, the total, the frames and the failures.
    explicit LongCall(py::handle progress, const Notices* notices = nullptr)
        : progress_(progress), notices_(notices), outer_(std::exchange(innermost_, this)) {}
    ~LongCall() { innermost_ = outer_; }
    LongCall(const LongCall&) = delete;
    LongCall& operator=(const LongCall&) = delete;

    /// From within the library's work, on any thread. On a long call's own, it throws for Ctrl+C.
    static void lookForSignals();

    /// Throws what Python raised.
    void poll(const ts::BatchProgress& now, bool last = false);

    /// Calls `work(first, count)` on pieces of a run of frames, or on the `whole`.
    template <typename Work>
    void inPieces(const ts::ArrayShape& shape, const Work& work, bool whole = false) {
        const std::size_t most = whole || shape.frames < 2 ? shape.frames : framesInPiece(shape);
        std::size_t done = 0;
        do {
            const std::size_t count = std::min(most, shape.frames - done);
            work(done, count);
            done += count;
            if (done < shape.frames || !progress_.is_none()) {
                poll({done, 0, done, shape.frames}, done == shape.frames);
            }
        } while (done < shape.frames);
    }

private:
    static std::size_t framesInPiece(const ts::ArrayShape& shape);

    static thread_local LongCall* innermost_;

    py::handle progress_;
    const Notices* notices_;
    LongCall* outer_;
    std::chrono::steady_clock::time_point polled_{};
    std::chrono::steady_clock::time_point looked_{};
    Unlocked unlocked_;
};

/// The process's own, with the GIL. 0 means the default number of threads.
ts::Cpu& cpuWith(int threads);
/// 0 is every core.
int threadsOr(int threads);
/// How many times this process's line has forked since the import.
int forksSoFar();

/// Runs `work`, and blames that argument for a fault in the request.
template <typename Work> auto blaming(const char* argument, const Work& work) {
    try {
        return work();
    } catch (const ts::DeviceError&) {
        throw;
    } catch (const ts::Error& error) {
        throw ts::Error(std::string(argument) + ": " + error.what());
    }
}

/// Bytes that are not UTF-8 survive, as they do in Python's own file names.
py::str toText(const std::string& bytes);
std::string fromText(py::handle text);
std::vector<std::string> fromTexts(py::handle texts);
py::list toTexts(const std::vector<std::string>& lines);
/// Its value if it is exactly an int from 1 to `most`, and otherwise 0.
int smallCount(py::handle value, int most);
std::string typeNameOf(py::handle value);
/// A name in one of the package's own modules.
py::object fromPackage(const char* module, const char* name);

/// Memory that Python sees as a buffer of bytes.
struct Block {
    template <typename Value> static Block of(std::vector<Value> values) {
        const auto kept = std::make_shared<std::vector<Value>>(std::move(values));
        return {kept, kept->data(), kept->size() * sizeof(Value)};
    }

    std::shared_ptr<void> owner;
    void* data = nullptr;
    std::size_t bytes = 0;
};

void bindRuntime(py::module_& module);
void bindArrays(py::module_& module);
void bindCards(py::module_& module);
void bindDlpack(py::module_& module);
void bindRegions(py::module_& module);
void bindInstances(py::module_& module);
void bindPixels(py::module_& module);
void bindFilters(py::module_& module);
void bindFigures(py::module_& module);
void bindFiles(py::module_& module);
void bindBatches(py::module_& module);

} // namespace binding
