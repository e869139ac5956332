#pragma once

#include "io/file.hpp"

namespace txs::io {

/// Refuses a header with an attribute that cannot be as large as it claims. The library allocates
/// what is claimed before it reads any of it.
void checkExrAttributes(const InputFile& file);

} // namespace txs::io
