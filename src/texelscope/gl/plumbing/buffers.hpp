#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gl/plumbing/pool.hpp"

namespace txs::gl {

using BufferLoan = std::shared_ptr<const MappedBuffer>;

/// The one source of a device's buffers. It never gives out one that queued work may still use
/// (nv-update-overtakes-read): a buffer is either new, or back from a loan and past a fence.
/// None has dynamic storage, so GL itself refuses an update.
class Buffers {
public:
    enum class Place : std::uint8_t {
        /// Mapped, to be filled before the commands that read it are issued.
        Upload,
        /// Mapped, to be read once a fence has passed the commands that fill it.
        Readback,
        /// In the GPU's memory, and not mapped.
        Resident
    };

    static Buffer holding(const void* data, std::size_t bytes);
    template <typename Item> static Buffer holding(const std::vector<Item>& items) {
        return holding(items.data(), items.size() * sizeof(Item));
    }
    static Buffer zeros(std::size_t bytes) { return holding(std::vector<std::byte>(bytes)); }

    /// For what is too costly to make anew. It starts undefined. A loan may end on any thread.
    BufferLoan borrow(Place place, std::size_t bytes);
    /// Marks this point in the command stream. Once it is reached, the loans that have ended by now
    /// may be made again.
    std::shared_ptr<const Fence> fence();

private:
    /// They come in few sizes, so none goes stale.
    Pool<std::pair<Place, std::size_t>, MappedBuffer> pool_{UINT64_MAX};
};

} // namespace txs::gl
