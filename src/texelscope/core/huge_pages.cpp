#include "core/huge_pages.hpp"

#ifdef __linux__
#include <memory>

#include <sys/mman.h>
#endif

namespace txs {

void preferHugePages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
    constexpr std::size_t hugePage = std::size_t{2} << 20;
    if (std::align(hugePage, hugePage, block, bytes) != nullptr) {
        madvise(block, bytes - bytes % hugePage, MADV_HUGEPAGE);
    }
#endif
}

} // namespace txs
