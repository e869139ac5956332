#pragma once

#include "runtime.hpp"

// Each takes the tuple of the same name in _options.py, whose fields have been checked.

namespace binding {

ts::ReadOptions readOptionsOf(py::handle options, const Notices& notices);
ts::NamedOptions namedOptionsOf(py::handle pairs);
/// The tuple must outlive the result.
ts::Inputs inputsOf(py::handle inputs);

} // namespace binding
