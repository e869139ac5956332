#include "gl/plumbing/buffers.hpp"

#include <algorithm>
#include <bit>

namespace txs::gl {

Buffer Buffers::holding(const void* data, std::size_t bytes) {
    // GL has no empty buffers.
    return bytes > 0 ? createBuffer(bytes, data, 0) : createBuffer(4, nullptr, 0);
}

BufferLoan Buffers::borrow(Place place, std::size_t bytes) {
    // Few distinct sizes, so that buffers are reused.
    bytes = std::bit_ceil(std::max<std::size_t>(bytes, 16384));
    return pool_.borrowPastFence({place, bytes}, bytes, [&] {
        const GLbitfield access = place == Place::Upload ? GL_MAP_WRITE_BIT : GL_MAP_READ_BIT;
        return place == Place::Resident ? MappedBuffer{createBuffer(bytes, nullptr, 0)}
                                        : createMappedBuffer(bytes, access);
    });
}

std::shared_ptr<const Fence> Buffers::fence() {
    auto fence = std::make_shared<const Fence>();
    pool_.markReturned(fence);
    return fence;
}

} // namespace txs::gl
