#pragma once

#include <cstdint>
#include <deque>

#include "runtime.hpp"

namespace binding {

/// One stream of one card. Each has memory of its own, so what is dropped can be lent again at
/// once. A stream is numbered as in DLPack, where 1 is the legacy default.
struct Card {
    // These are called with the GIL.
    static std::shared_ptr<Card> open(int device, std::uintptr_t stream);
    /// On a stream that is never destroyed, as a caller's may have been.
    static std::shared_ptr<Card> lasting(int device);
    /// Keeps a mask whose vertices only the card has seen, to ask about them later.
    void watch(const ts::Mask& mask);
    /// Gives the notices of its calls, and one for a bad vertex in any but its latest masks.
    void warn(std::size_t latest = 32);

    void precede(std::uintptr_t other);

    ts::Cuda cuda;
    int device;
    std::uintptr_t stream;
    Notices notices;
    std::deque<ts::Mask> unchecked{};
};

struct CardMemory {
    std::shared_ptr<Card> card;
    ts::CudaBuffer buffer;
    std::size_t bytes;
};

/// Copies packed bytes, either way. Without the GIL.
void copyBytes(Card& card, const void* from, void* to, std::size_t bytes, bool toCard);

} // namespace binding
