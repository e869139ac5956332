#pragma once

#include <algorithm>
#include <array>
#include <exception>
#include <span>
#include <tuple>

#include "tensor.hpp"

// pybind11's dispatch, and a Python function's defaults, each take as long as summing a small
// frame. So the busiest calls go without them.

namespace binding {

/// Sets Python's error for it, as pybind11 would.
void raiseInPython(const std::exception_ptr& thrown) noexcept;

/// The body of a function that Python calls directly.
template <typename Work> PyObject* forPython(const Work& work) noexcept {
    try {
        return work().release().ptr();
    } catch (...) {
        raiseInPython(std::current_exception());
        return nullptr;
    }
}

/// An argument that the package's function would pass on as it is.
struct Passed {
    const char* name = nullptr;
    /// Among the native function's.
    std::size_t place = 0;
    /// The one type that it must have, if any.
    PyTypeObject* type = nullptr;
    PyObject* interned = nullptr;
};

template <auto function> class FastCall;

template <typename... Handles, py::object (*function)(Handles...)> class FastCall<function> {
public:
    /// Defines `name`, which takes the handles in order, with None for those left out at the end.
    /// Also `name_in_front(whole, doc)`, which gives what stands in for the package's function:
    /// it takes a call that has only `passed` arguments, and leaves any other to `whole`. Of those,
    /// `positional` may come without their names, and `required` must.
    static void define(py::module_& module, const char* name, std::vector<Passed> passed,
                       Py_ssize_t required, Py_ssize_t positional) {
        static PyMethodDef plain{name, untyped(&call), METH_FASTCALL, nullptr};
        module.add_object(name,
                          py::reinterpret_steal<py::object>(PyCFunction_New(&plain, nullptr)));
        for (Passed& argument : passed) {
            argument.interned = PyUnicode_InternFromString(argument.name);
        }
        front_ = new Front{std::move(passed), required, positional};
        module.def((std::string(name) + "_in_front").c_str(),
                   [name](py::object whole, const std::string& doc) {
                       front_->whole = whole.release().ptr();
                       front_->doc = doc;
                       front_->method = {name, untyped(&inFront), METH_FASTCALL | METH_KEYWORDS,
                                         front_->doc.c_str()};
                       return py::reinterpret_steal<py::object>(PyCFunction_NewEx(
                           &front_->method, nullptr, py::str("texelscope").ptr()));
                   });
    }

private:
    using Arguments = std::array<PyObject*, sizeof...(Handles)>;

    /// It lasts as long as the process.
    struct Front {
        std::vector<Passed> passed;
        Py_ssize_t required;
        Py_ssize_t positional;
        PyObject* whole = nullptr;
        std::string doc{};
        PyMethodDef method{};
    };

    template <typename Function> static PyCFunction untyped(Function* typed) {
        return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(typed));
    }

    static PyObject* run(const Arguments& arguments) noexcept {
        return forPython([&] { return std::apply(function, arguments); });
    }

    static PyObject* call(PyObject* /*module*/, PyObject* const* given, Py_ssize_t count) noexcept {
        Arguments arguments;
        arguments.fill(Py_None);
        std::copy_n(given, std::min(count, std::ssize(arguments)), arguments.begin());
        return run(arguments);
    }

    static PyObject* inFront(PyObject* /*module*/, PyObject* const* given, Py_ssize_t count,
                             PyObject* names) noexcept {
        Arguments arguments;
        arguments.fill(Py_None);
        const std::vector<Passed>& passed = front_->passed;
        const Py_ssize_t all = count + (names != nullptr ? PyTuple_GET_SIZE(names) : 0);
        bool plain = count >= front_->required && count <= front_->positional;
        for (Py_ssize_t index = 0; plain && index < all; ++index) {
            const auto found =
                index < count
                    ? passed.begin() + index
                    : std::ranges::find(passed.begin() + count, passed.end(),
                                        PyTuple_GET_ITEM(names, index - count), &Passed::interned);
            plain = found != passed.end() &&
                    (found->type == nullptr || found->type == Py_TYPE(given[index]));
            if (plain) {
                arguments[found->place] = given[index];
            }
        }
        return forPython([&] {
            // Where frames are wanted, an array of one axis may hold paths.
            return plain && (passed[0].type == nullptr || axesOfNumPyArray(given[0]) > 1)
                       ? std::apply(function, arguments)
                       : py::reinterpret_steal<py::object>(PyObject_Vectorcall(
                             front_->whole, given, static_cast<std::size_t>(count), names));
        });
    }

    static inline Front* front_ = nullptr;
};

} // namespace binding
