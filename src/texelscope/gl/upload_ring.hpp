#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "gl/plumbing/objects.hpp"

namespace txs::gl {

/// Mapped buffers used in turn, so that a card copies one while the CPU fills the next.
class UploadRing {
public:
    /// It holds a row of any texture.
    static constexpr std::size_t slotBytes = std::size_t{2} << 20U;

    /// `send` gets memory to fill, and issues the upload. The memory's buffer is bound for it.
    template <typename Send> void use(Send&& send) {
        Slot& slot = slots_.at(next_++ % slots_.size());
        if (slot.copied) {
            slot.copied->wait();
        } else {
            slot.buffer = createMappedBuffer(slotBytes, GL_MAP_WRITE_BIT);
        }
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, slot.buffer.name());
        send(slot.buffer.memory);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
        slot.copied.emplace();
    }

private:
    struct Slot {
        MappedBuffer buffer;
        std::optional<Fence> copied;
    };

    std::array<Slot, 8> slots_;
    std::size_t next_ = 0;
};

} // namespace txs::gl
