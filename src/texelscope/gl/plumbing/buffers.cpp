#include "gl/plumbing/buffers.hpp"

#include <algorithm>
#include <bit>

namespace txs::gl {

Buffers::~Buffers() {
    for (Entry& entry : entries_) {
        *entry.buffer = {};
    }
}

Buffer Buffers::holding(const void* data, std::size_t bytes) {
    // GL has no empty buffers.
    return bytes > 0 ? createBuffer(bytes, data, 0) : createBuffer(4, nullptr, 0);
}

BufferLoan Buffers::borrow(Place place, std::size_t bytes) {
    // Few distinct sizes, so that buffers are reused.
    bytes = std::bit_ceil(std::max<std::size_t>(bytes, 16384));
    const auto fits = [&](const Entry& entry) {
        return entry.place == place && entry.bytes == bytes && entry.returned;
    };
    // Past this much in flight, the GPU is far behind, and more buffers would not help.
    constexpr std::size_t enoughBytes = std::size_t{64} << 20U;
    const bool enough =
        static_cast<std::size_t>(std::ranges::count_if(entries_, fits)) * bytes >= enoughBytes;
    auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return fits(entry) && (enough || entry.returned->reached());
    });
    if (found == entries_.end()) {
        const GLbitfield access = place == Place::Upload ? GL_MAP_WRITE_BIT : GL_MAP_READ_BIT;
        entries_.push_back(
            {place, bytes,
             std::make_shared<MappedBuffer>(place == Place::Resident
                                                ? MappedBuffer{createBuffer(bytes, nullptr, 0)}
                                                : createMappedBuffer(bytes, access))});
    } else {
        found->returned->wait();
        std::rotate(found, found + 1, entries_.end());
    }
    Entry& entry = entries_.back();
    BufferLoan loan(entry.buffer.get(), [keep = entry.buffer](const MappedBuffer*) {});
    entry.loan = loan;
    entry.returned.reset();
    return loan;
}

std::shared_ptr<const Fence> Buffers::fence() {
    auto fence = std::make_shared<const Fence>();
    for (Entry& entry : entries_) {
        if (!entry.returned && entry.loan.expired()) {
            entry.returned = fence;
        }
    }
    return fence;
}

} // namespace txs::gl
