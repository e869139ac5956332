#include "runtime.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include <pthread.h>

#include "fast_call.hpp"

namespace binding {
namespace {

int defaultThreads = 0;
int forks = 0;
// Taking the GIL from a busy thread costs 5 ms.
constexpr std::chrono::milliseconds pauseBetweenPolls(50);

void raiseOwn(const char* type, const std::exception& error) {
    PyErr_SetObject(fromPackage("_errors", type).ptr(), toText(error.what()).ptr());
}

void translateError(std::exception_ptr thrown) {
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const ts::FileError& error) {
        raiseOwn("FileError", error);
    } catch (const ts::DeviceError& error) {
        raiseOwn("DeviceError", error);
    } catch (const ts::Error& error) {
        PyErr_SetObject(PyExc_ValueError, toText(error.what()).ptr());
    }
}

} // namespace

void raiseInPython(const std::exception_ptr& thrown) noexcept {
    try {
        const py::cpp_function rethrow([&] { std::rethrow_exception(thrown); });
        Py_XDECREF(PyObject_CallNoArgs(rethrow.ptr()));
    } catch (...) {
        PyErr_NoMemory();
    }
}

void Unlocked::lock() noexcept {
    try {
        PyEval_RestoreThread(thread_);
    } catch (...) {
        // The interpreter is exiting, and would end this daemon thread by unwinding its stack.
        while (true) {
            std::this_thread::sleep_for(std::chrono::hours(1));
        }
    }
}

ts::Notify Notices::listener() const {
    return [lines = lines_](const std::string& line) {
        const std::lock_guard lock(lines->mutex);
        lines->waiting.push_back(line);
    };
}

void Notices::warn() const {
    std::vector<std::string> taken;
    {
        const std::lock_guard lock(lines_->mutex);
        taken.swap(lines_->waiting);
    }
    for (const std::string& line : taken) {
        fromPackage("_errors", "notify")(toText(line));
    }
}

void LongCall::poll(const ts::BatchProgress& now, bool last) {
    if (!last && std::chrono::steady_clock::now() - polled_ < pauseBetweenPolls) {
        return;
    }
    unlocked_.withLock([&] {
        if (PyErr_CheckSignals() != 0) {
            throw py::error_already_set();
        }
        if (notices_ != nullptr) {
            notices_->warn();
        }
        if (!progress_.is_none()) {
            progress_(now.inputsDone, now.inputs, now.framesDone, now.inputsFailed);
        }
    });
    polled_ = std::chrono::steady_clock::now();
}

thread_local LongCall* LongCall::innermost_ = nullptr;

void LongCall::lookForSignals() {
    LongCall* const call = innermost_;
    if (call == nullptr) {
        return;
    }
    const auto now = std::chrono::steady_clock::now();
    if (call->looked_ == decltype(now){}) {
        call->looked_ = now;
    } else if (now - call->looked_ >= pauseBetweenPolls) {
        call->looked_ = now;
        call->unlocked_.withLock([] {
            if (PyErr_CheckSignals() != 0) {
                throw py::error_already_set();
            }
        });
    }
}

std::size_t LongCall::framesInPiece(const ts::ArrayShape& shape) {
    constexpr std::ptrdiff_t pieceBytes = 32 << 20;
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(
        1, pieceBytes / std::max<std::ptrdiff_t>(ts::packedStrides(shape).frame, 256)));
}

int threadsOr(int threads) {
    return threads > 0 ? threads : defaultThreads;
}

ts::Cpu& cpuWith(int threads) {
    // None is ever destroyed: a daemon thread may be using it at exit, and a forked child has none
    // of its threads to join.
    static auto& made = *new std::map<std::pair<int, int>, ts::Cpu>;
    const int wanted = threadsOr(threads);
    if (const auto found = made.find({forks, wanted}); found != made.end()) {
        return found->second;
    }
    const ts::CpuOptions options{.threads = wanted, .cancelled = [] {
                                     LongCall::lookForSignals();
                                     return false;
                                 }};
    return made.try_emplace({forks, wanted}, options).first->second;
}

int forksSoFar() {
    return forks;
}

py::str toText(const std::string& bytes) {
    PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()),
                                          "surrogateescape");
    return text != nullptr ? py::reinterpret_steal<py::str>(text) : throw py::error_already_set();
}

std::string fromText(py::handle text) {
    if (PyUnicode_CheckExact(text.ptr()) && PyUnicode_IS_ASCII(text.ptr())) {
        return {static_cast<const char*>(PyUnicode_DATA(text.ptr())),
                static_cast<std::size_t>(PyUnicode_GET_LENGTH(text.ptr()))};
    }
    return py::isinstance<py::bytes>(text)
               ? text.cast<std::string>()
               : text.attr("encode")("utf-8", "surrogateescape").cast<std::string>();
}

std::vector<std::string> fromTexts(py::handle texts) {
    std::vector<std::string> all;
    // An iterator costs as much as a small frame's filter.
    if (PyList_CheckExact(texts.ptr()) || PyTuple_CheckExact(texts.ptr())) {
        for (Py_ssize_t index = 0; index < Py_SIZE(texts.ptr()); ++index) {
            all.push_back(fromText(PySequence_Fast_ITEMS(texts.ptr())[index]));
        }
        return all;
    }
    for (const py::handle text : texts) {
        all.push_back(fromText(text));
    }
    return all;
}

py::list toTexts(const std::vector<std::string>& lines) {
    py::list all;
    for (const std::string& line : lines) {
        all.append(toText(line));
    }
    return all;
}

int smallCount(py::handle value, int most) {
    int overflow = 0;
    const long given =
        PyLong_CheckExact(value.ptr()) ? PyLong_AsLongAndOverflow(value.ptr(), &overflow) : 0;
    return given >= 1 && given <= most ? static_cast<int>(given) : 0;
}

std::string typeNameOf(py::handle value) {
    return Py_TYPE(value.ptr())->tp_name;
}

py::object fromPackage(const char* module, const char* name) {
    const py::str full(std::string("texelscope.") + module);
    // Importing one that is there already takes several times as long.
    PyObject* known = PyDict_GetItem(PyImport_GetModuleDict(), full.ptr());
    return known != nullptr ? py::handle(known).attr(name)
                            : py::module_::import(std::string(full).c_str()).attr(name);
}

void bindRuntime(py::module_& module) {
    pthread_atfork(nullptr, nullptr, [] { ++forks; });
    py::register_local_exception_translator(translateError);
    py::class_<Block>(module, "Block", py::buffer_protocol()).def_buffer([](Block& block) {
        static unsigned char none = 0;
        return py::buffer_info(block.bytes > 0 ? static_cast<unsigned char*>(block.data) : &none,
                               static_cast<py::ssize_t>(block.bytes));
    });
    module.def("set_threads", [](int threads) { defaultThreads = threads; });
    module.attr("VERSION") = TEXELSCOPE_VERSION;
}

} // namespace binding

// NOLINTNEXTLINE(bugprone-*): pybind11's own code.
PYBIND11_MODULE(_core, module) {
    using namespace binding;
    for (const auto bind :
         {bindRuntime, bindCards, bindDlpack, bindArrays, bindRegions, bindInstances, bindPixels,
          bindFilters, bindFigures, bindFiles, bindBatches}) {
        bind(module);
    }
}
