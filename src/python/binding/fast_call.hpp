#pragma once

#include <exception>
#include <utility>

#include "runtime.hpp"

// pybind11's dispatch takes as long as summing a small frame, so the busiest calls go without it.

namespace binding {

/// Sets Python's error for it, as pybind11 would.
void raiseInPython(const std::exception_ptr& thrown) noexcept;

template <auto function> struct FastCall;

/// Of a function of handles. Those that are left out at the end are None.
template <typename... Handles, py::object (*function)(Handles...)> struct FastCall<function> {
    static PyObject* call(PyObject* /*module*/, PyObject* const* given, Py_ssize_t count) noexcept {
        try {
            return [&]<Py_ssize_t... Place>(std::integer_sequence<Py_ssize_t, Place...>) {
                return function(py::handle(Place < count ? given[Place] : Py_None)...)
                    .release()
                    .ptr();
            }
            (std::make_integer_sequence<Py_ssize_t, Py_ssize_t{sizeof...(Handles)}>());
        } catch (...) {
            raiseInPython(std::current_exception());
            return nullptr;
        }
    }
};

template <auto function> void defineFast(py::module_& module, const char* name) {
    static PyMethodDef method{
        name,
        reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(&FastCall<function>::call)),
        METH_FASTCALL, nullptr};
    module.add_object(name, py::reinterpret_steal<py::object>(PyCFunction_New(&method, nullptr)));
}

} // namespace binding
