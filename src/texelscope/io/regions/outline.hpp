#pragma once

#include "core/outline.hpp"

namespace txs::io::region_io {

using txs::traceForCenter;
using txs::traceForOpenCv;

} // namespace txs::io::region_io
