#pragma once

#include <cstddef>

#include "core/arithmetic.hpp"
#include "core/image.hpp"

namespace txs::cpu {

inline constexpr std::size_t cacheLine = 64;

constexpr std::size_t wholeLines(std::size_t bytes) {
    return divideRoundingUp(bytes, cacheLine) * cacheLine;
}

/// Memory that a thread keeps between calls, so that a small frame allocates nothing.
class Scratch {
public:
    /// It starts on a cache line, and holds zeros or what was last written.
    std::byte* atLeast(std::size_t bytes) {
        if (bytes > memory_.format().bytes() || memory_.empty()) {
            const auto lines = static_cast<int>(bytes / cacheLine + 1);
            memory_ = Image::zeros({static_cast<int>(cacheLine), lines});
        }
        return memory_.view().data;
    }

    /// Frees it, if it is too large to be worth keeping.
    void trim() {
        if (constexpr std::size_t mostKept = std::size_t{8} << 20;
            memory_.format().bytes() > mostKept) {
            memory_ = {};
        }
    }

private:
    Image memory_;
};

} // namespace txs::cpu
