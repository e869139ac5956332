// Memory and copies. A copy takes only device or pinned memory, a free waits for nothing, and a
// page that faults follows each allocation.

#include "memory.hpp"

#include <algorithm>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

#include "core/arithmetic.hpp"
#include "counts.hpp"

using namespace txs::on_host;
using txs::cuda::addressOf;

namespace {

/// An allocation, or a reserved range, which has no context and is mapped in pieces.
struct Range {
    char* start;
    std::size_t bytes;
    CUmemorytype type;
    CUcontext context;
    int card;
    /// The size of the piece at each offset.
    std::map<std::size_t, std::size_t> mapped;
};

std::map<CUdeviceptr, Range>& ranges() {
    return lasting<std::map<CUdeviceptr, Range>>();
}

std::size_t guardedBytes(std::size_t bytes) {
    const auto page = static_cast<std::size_t>(getpagesize());
    return txs::divideRoundingUp(bytes, page) * page + page;
}

Range* reserve(std::size_t bytes, CUmemorytype type, CUcontext context) {
    void* start = mmap(nullptr, guardedBytes(bytes), PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    const int card = context != nullptr ? context->card : 0;
    return start == MAP_FAILED ? nullptr
                               : &(ranges()[addressOf(start)] = {
                                       static_cast<char*>(start), bytes, type, context, card, {}});
}

CUresult mapPiece(Range& range, std::size_t offset, std::size_t bytes) {
    if (mprotect(range.start + offset, bytes, PROT_READ | PROT_WRITE) != 0) {
        return invalidValue;
    }
    std::memset(range.start + offset, 0xCD, std::min<std::size_t>(bytes, 16 << 20));
    range.mapped[offset] = bytes;
    lasting<Counts>().allocatedBytes += bytes;
    ++lasting<Counts>().allocations;
    return CUDA_SUCCESS;
}

void unmap(const Range& range) {
    munmap(range.start, guardedBytes(range.bytes));
    for (const auto& [offset, bytes] : range.mapped) {
        lasting<Counts>().allocatedBytes -= bytes;
    }
}

CUresult allocate(std::size_t bytes, CUmemorytype type, void*& memory) {
    return outsideCapture([&] {
        if (bytes == 0) {
            return invalidValue;
        }
        const bool fits = bytes <= cardBytes - lasting<Counts>().allocatedBytes;
        Range* range = fits ? reserve(bytes, type, currentContext()) : nullptr;
        if (range == nullptr) {
            return outOfMemory;
        }
        memory = range->start;
        return mapPiece(*range, 0, bytes);
    });
}

CUresult release(CUdeviceptr address, CUmemorytype type, bool reserved) {
    return outsideCapture([&] {
        const auto found = ranges().find(address);
        if (found == ranges().end() || found->second.type != type ||
            (found->second.context == nullptr) != reserved) {
            return invalidValue;
        }
        unmap(found->second);
        ranges().erase(found);
        return CUDA_SUCCESS;
    });
}

Range* rangeAround(CUdeviceptr address) {
    auto found = ranges().upper_bound(address);
    if (found == ranges().begin()) {
        return nullptr;
    }
    --found;
    return address - found->first < found->second.bytes ? &found->second : nullptr;
}

/// Null unless every one of the bytes is mapped.
char* bytesAt(CUdeviceptr address, std::size_t bytes) {
    const std::span<char> first = mappedAround(address);
    for (std::span<char> piece = first; !piece.empty();) {
        const CUdeviceptr end = addressOf(piece.data()) + piece.size();
        if (bytes <= end - address) {
            return first.data() + (address - addressOf(first.data()));
        }
        piece = mappedAround(end);
    }
    return nullptr;
}

/// Of CUpointer_attribute. An address that is not CUDA's has zeros.
CUresult giveAttribute(int attribute, CUdeviceptr address, void* value) {
    enum { type = 2, devicePointer = 3, managed = 8, card = 9, start = 11, size = 12, mapped = 13 };
    static const Range unknown{};
    const Range* found = rangeAround(address);
    const Range& range = found != nullptr ? *found : unknown;
    switch (attribute) {
    case type:
        return give<unsigned>(value, range.type);
    case managed:
        return give(value, false);
    case card:
        return give(value, range.card);
    case start:
        return give(value, addressOf(range.start));
    case size:
        return give(value, range.bytes);
    case mapped:
        return give(value, !mappedAround(address).empty());
    case devicePointer: {
        const bool reached = range.context == nullptr || range.context == currentContext();
        return currentContext() == nullptr
                   ? invalidContext
                   : give<CUdeviceptr>(value, found != nullptr && reached ? address : 0);
    }
    default:
        return invalidValue;
    }
}

} // namespace

std::span<char> txs::on_host::mappedAround(CUdeviceptr address) {
    if (const Range* range = rangeAround(address); range != nullptr) {
        const std::size_t offset = address - addressOf(range->start);
        if (auto piece = range->mapped.upper_bound(offset);
            piece != range->mapped.begin() && offset - (--piece)->first < piece->second) {
            return {range->start + piece->first, piece->second};
        }
    }
    return {};
}

void txs::on_host::destroyMemoryOf(CUcontext context) {
    std::erase_if(ranges(), [context](const auto& entry) {
        const bool owned = entry.second.context == context;
        if (owned) {
            unmap(entry.second);
        }
        return owned;
    });
}

DRIVER_FUNCTION cuMemAlloc_v2(CUdeviceptr* address, std::size_t bytes) {
    void* memory = nullptr;
    const CUresult result = allocate(bytes, CU_MEMORYTYPE_DEVICE, memory);
    *address = addressOf(memory);
    return result;
}

DRIVER_FUNCTION cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) {
    return allocate(bytes, CU_MEMORYTYPE_HOST, *memory);
}

DRIVER_FUNCTION cuMemFree_v2(CUdeviceptr address) {
    return release(address, CU_MEMORYTYPE_DEVICE, false);
}

DRIVER_FUNCTION cuMemFreeHost(void* memory) {
    return release(addressOf(memory), CU_MEMORYTYPE_HOST, false);
}

// As a growing allocator uses them, such as PyTorch's `expandable_segments`. The handle of the
// physical memory and its access rights are not modelled: a piece is the current card's at once.

DRIVER_FUNCTION cuMemAddressReserve(CUdeviceptr* address, std::size_t bytes, std::size_t,
                                    CUdeviceptr, unsigned long long) {
    return inTurn([&] {
        const Range* range = reserve(bytes, CU_MEMORYTYPE_DEVICE, nullptr);
        return range != nullptr ? give(address, addressOf(range->start)) : outOfMemory;
    });
}

DRIVER_FUNCTION cuMemMap(CUdeviceptr address, std::size_t bytes, std::size_t, unsigned long long,
                         unsigned long long) {
    return inContext([&] {
        Range* range = rangeAround(address);
        if (range == nullptr || range->context != nullptr || !mappedAround(address).empty() ||
            rangeAround(address + bytes - 1) != range) {
            return invalidValue;
        }
        range->card = currentContext()->card;
        return mapPiece(*range, address - addressOf(range->start), bytes);
    });
}

DRIVER_FUNCTION cuMemAddressFree(CUdeviceptr address, std::size_t) {
    return release(address, CU_MEMORYTYPE_DEVICE, true);
}

DRIVER_FUNCTION cuPointerGetAttributes(unsigned count, int* attributes, void** values,
                                       CUdeviceptr address) {
    return inTurn([&] {
        CUresult result = CUDA_SUCCESS;
        for (unsigned index = 0; index < count && result == CUDA_SUCCESS; ++index) {
            result = giveAttribute(attributes[index], address, values[index]);
        }
        return result;
    });
}

DRIVER_FUNCTION cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
                              CUstream stream) {
    return inContext([&] {
        char* target = bytesAt(to, bytes);
        const char* source = bytesAt(from, bytes);
        if (target == nullptr || source == nullptr) {
            return invalidValue;
        }
        if (rangeAround(to)->type == CU_MEMORYTYPE_HOST) {
            lasting<Counts>().downloadedBytes += bytes;
        }
        return enqueue(stream, [=] { std::memcpy(target, source, bytes); });
    });
}

DRIVER_FUNCTION cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* rows, CUstream stream) {
    const CUdeviceptr to =
        rows->dstMemoryType == CU_MEMORYTYPE_HOST ? addressOf(rows->dstHost) : rows->dstDevice;
    const CUdeviceptr from =
        rows->srcMemoryType == CU_MEMORYTYPE_HOST ? addressOf(rows->srcHost) : rows->srcDevice;
    CUresult result = inContext([&] {
        // Within the card, only the pitches of cuMemAllocPitch are sure to be taken.
        const bool withinCard =
            rows->srcMemoryType != CU_MEMORYTYPE_HOST && rows->dstMemoryType != CU_MEMORYTYPE_HOST;
        return withinCard || std::min(rows->srcPitch, rows->dstPitch) < rows->WidthInBytes
                   ? invalidValue
                   : CUDA_SUCCESS;
    });
    for (std::size_t row = 0; row < rows->Height && result == CUDA_SUCCESS; ++row) {
        result = cuMemcpyAsync(to + row * rows->dstPitch, from + row * rows->srcPitch,
                               rows->WidthInBytes, stream);
    }
    return result;
}

DRIVER_FUNCTION cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t bytes,
                                CUstream stream) {
    return inContext([&] {
        char* target = bytesAt(address, bytes);
        return target == nullptr ? invalidValue
                                 : enqueue(stream, [=] { std::memset(target, value, bytes); });
    });
}
