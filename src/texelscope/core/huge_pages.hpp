#pragma once

#include <cstddef>

namespace txs {

/// A hint for a new block that is about to be filled. With small pages, the faults on first touch
/// cost several times as much as the filling. Does nothing for a small block, or outside Linux.
void preferHugePages(void* block, std::size_t bytes);

} // namespace txs
