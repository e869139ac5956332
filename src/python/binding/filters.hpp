#pragma once

#include "runtime.hpp"

namespace binding {

void bindFilters(py::module_& module);

} // namespace binding
