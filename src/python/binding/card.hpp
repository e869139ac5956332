#pragma once

#include <cstdint>
#include <optional>

#include "runtime.hpp"

namespace binding {

/// One stream of one card. Each has memory of its own, so what is dropped can be lent again at
/// once.
struct Card {
    /// With the GIL. A stream is numbered as in DLPack, where 1 is the legacy default.
    static std::shared_ptr<Card> open(int device, std::uintptr_t stream);

    // These two block.
    void download(const std::byte* from, std::byte* to, std::size_t bytes);
    void upload(const std::byte* from, std::byte* to, std::size_t bytes);

    ts::Cuda cuda;
    int device;
    std::uintptr_t stream;
};

struct CardMemory {
    std::shared_ptr<Card> card;
    ts::CudaBuffer buffer;
    std::size_t bytes;

    static CardMemory on(const std::shared_ptr<Card>& card, std::size_t bytes);
};

/// An array as the kernels take it.
struct KernelView {
    ts::MutableCudaView view;
    /// Its channels are stored last first.
    bool reversed;

    /// Nothing for a layout that they cannot take.
    static std::optional<KernelView> of(const ts::MutableArrayView& array);
};

} // namespace binding
