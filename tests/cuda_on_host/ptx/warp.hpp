#pragma once

#include <bit>
#include <span>
#include <stdexcept>
#include <type_traits>

#include "cuda/kernels/jobs.hpp"
#include "program.hpp"
#include "races.hpp"

namespace txs::on_host::ptx {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

inline constexpr unsigned lanes = cuda::warpThreads;
/// A bit for each lane.
using LaneSet = u32;
inline constexpr LaneSet allLanes = ~0U;

/// Such as "s32".
template <typename T> std::string suffixOf() {
    if constexpr (std::is_same_v<T, bool>) {
        return "pred";
    }
    const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 's' : 'u';
    return kind + std::to_string(8 * sizeof(T));
}

/// Calls `visit` with a value of each type.
template <typename... Types, typename Visit> void forTypes(const Visit& visit) {
    (visit(Types{}), ...);
}

/// An integer is extended by its sign.
template <typename T> u64 bitsOf(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::bit_cast<std::conditional_t<sizeof(T) == 8, u64, u32>>(value);
    } else {
        return static_cast<u64>(value); // NOLINT(bugprone-signed-char-misuse): as said.
    }
}

/// Its halves lie apart, so that work on 32 bits is a loop over plain words.
struct alignas(64) Register {
    std::array<u32, lanes> low, high;

    template <typename T> [[nodiscard]] T get(unsigned lane) const {
        if constexpr (sizeof(T) == 8) {
            return std::bit_cast<T>(u64{high[lane]} << 32 | low[lane]);
        } else if constexpr (std::is_same_v<T, float>) {
            return std::bit_cast<T>(low[lane]);
        } else if constexpr (std::is_same_v<T, bool>) {
            return (low[lane] & 1) != 0;
        } else {
            return static_cast<T>(low[lane]);
        }
    }

    void set(unsigned lane, u64 bits) {
        low[lane] = static_cast<u32>(bits);
        high[lane] = static_cast<u32>(bits >> 32);
    }
};

/// What one thread did wrong.
struct Fault : std::runtime_error {
    Fault(unsigned byLane, const std::string& cause) : std::runtime_error(cause), lane(byLane) {}
    unsigned lane;
};

/// What the warps of the running block share.
struct Machine {
    std::span<const char> job{};
    std::vector<char> shared{};
    /// Each thread has `localBytes` of it.
    std::vector<char> local{};
    std::size_t localBytes = 0;
    Races races{};
    Tally tally{};
    /// The allocation that was last used.
    std::span<char> mapped{};
};

struct Warp {
    Machine* machine = nullptr;
    Register* registers = nullptr;
    unsigned firstThread = 0;
    LaneSet active = 0;
    /// Ones for each active lane.
    alignas(64) std::array<u32, lanes> activeBits{};

    [[nodiscard]] Register& at(const Instruction& instruction, std::size_t operand) const {
        return registers[instruction.operands[operand]];
    }

    void activate(LaneSet set);
    /// Of all lanes, active or not.
    [[nodiscard]] LaneSet lanesWhere(unsigned predicate) const;
    /// In the active lanes. The high half is left alone unless it is `wide`.
    void write(Register& into, const Register& values, bool wide) const;

    template <typename Visit> void forActive(const Visit& visit) const {
        for (LaneSet left = active; left != 0; left &= left - 1) {
            visit(static_cast<unsigned>(std::countr_zero(left)));
        }
    }
};

} // namespace txs::on_host::ptx
