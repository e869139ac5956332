// Loads, stores and atomics, each checked for its bounds, its alignment and races.

#include <algorithm>
#include <cstring>

#include "../memory.hpp"
#include "warp.hpp"

namespace txs::on_host::ptx {
namespace {

/// With `isVolatile`, it is a form's option.
enum Space : unsigned { generic, global, shared, job, local };
constexpr unsigned isVolatile = 8;

/// The generic addresses of shared and local memory, which are no addresses of the host.
constexpr u64 sharedWindow = u64{1} << 62;
constexpr u64 localWindow = u64{1} << 61;

bool liesIn(u64 offset, unsigned bytes, std::size_t size) {
    return offset < size && bytes <= size - offset;
}

char* locate(const Instruction& instruction, Warp& warp, std::size_t operand, unsigned lane,
             unsigned bytes, Touch touch) {
    Machine& machine = *warp.machine;
    u64 address =
        warp.at(instruction, operand).get<u64>(lane) + static_cast<u64>(instruction.offset);
    unsigned space = instruction.form.option % isVolatile;
    if (space == generic && address >= sharedWindow) {
        space = shared;
        address -= sharedWindow;
    } else if (space == generic && address >= localWindow) {
        space = local;
        address -= localWindow;
    }
    if ((address & (bytes - 1)) != 0) {
        throw Fault(lane, "the address is not a multiple of " + std::to_string(bytes));
    }
    const Races::Access access{address, bytes, warp.firstThread + lane,
                               instruction.form.option >= isVolatile ? atomically : touch};
    const char* fault = nullptr;
    char* memory = nullptr;
    if (space == job) {
        fault =
            liesIn(address, bytes, machine.job.size()) ? nullptr : "the address is past the job";
        memory = fault == nullptr ? const_cast<char*>(machine.job.data()) + address : nullptr;
    } else if (space == local) {
        fault = liesIn(address, bytes, machine.localBytes) ? nullptr
                                                           : "the address is past local memory";
        memory = fault == nullptr ? &machine.local[access.thread * machine.localBytes + address]
                                  : nullptr;
    } else if (space == shared) {
        fault = liesIn(address, bytes, machine.shared.size()) ? machine.races.inShared(access)
                                                              : "the address is past shared memory";
        memory = fault == nullptr ? machine.shared.data() + address : nullptr;
    } else {
        const auto offset = [&] { return address - cuda::addressOf(machine.mapped.data()); };
        if (offset() >= machine.mapped.size()) {
            machine.mapped = mappedAround(address);
        }
        fault = liesIn(offset(), bytes, machine.mapped.size()) ? machine.races.inGlobal(access)
                                                               : "the address is in no allocation";
        memory = fault == nullptr ? machine.mapped.data() + offset() : nullptr;
    }
    if (fault != nullptr) {
        throw Fault(lane, fault);
    }
    return memory;
}

void tallyJobReads(const Register& addresses, const Warp& warp) {
    std::array<u32, lanes> seen{};
    auto end = seen.begin();
    warp.forActive([&](unsigned lane) {
        if (std::find(seen.begin(), end, addresses.low[lane]) == end) {
            *end++ = addresses.low[lane];
        }
    });
    warp.machine->tally.repeatedJobReads += static_cast<u64>(end - seen.begin() - 1);
}

bool isUniform(const Register& addresses, const Warp& warp, unsigned activeLane) {
    u32 differences = 0;
    for (unsigned lane = 0; lane < lanes; ++lane) {
        differences |= ((addresses.low[lane] ^ addresses.low[activeLane]) |
                        (addresses.high[lane] ^ addresses.high[activeLane])) &
                       warp.activeBits[lane];
    }
    return differences == 0;
}

template <typename T> void load(const Instruction& instruction, Warp& warp) {
    const unsigned count = instruction.form.operands - 1;
    const auto located = [&](unsigned lane) {
        return locate(instruction, warp, count, lane, count * sizeof(T), reading);
    };
    const auto first = static_cast<unsigned>(std::countr_zero(warp.active));
    const char* forAll = nullptr;
    const bool mayBeLocal = warp.machine->localBytes > 0 && (instruction.form.option == local ||
                                                             instruction.form.option == generic);
    if (!mayBeLocal && isUniform(warp.at(instruction, count), warp, first)) {
        // Two readers show as much to the search for races as all of them would.
        located(first);
        forAll = located(lanes - 1 - static_cast<unsigned>(std::countl_zero(warp.active)));
    } else if (instruction.form.option == job) {
        tallyJobReads(warp.at(instruction, count), warp);
    }
    warp.forActive([&](unsigned lane) {
        const char* memory = forAll != nullptr ? forAll : located(lane);
        for (unsigned index = 0; index < count; ++index) {
            T value;
            std::memcpy(&value, memory + index * sizeof(T), sizeof(T));
            warp.at(instruction, index).set(lane, bitsOf(value));
        }
    });
}

template <typename T> void store(const Instruction& instruction, Warp& warp) {
    const unsigned count = instruction.form.operands - 1;
    warp.forActive([&](unsigned lane) {
        char* memory = locate(instruction, warp, 0, lane, count * sizeof(T), writing);
        for (unsigned index = 0; index < count; ++index) {
            const T value = warp.at(instruction, 1 + index).get<T>(lane);
            std::memcpy(memory + index * sizeof(T), &value, sizeof(T));
        }
    });
}

template <typename T, typename Change> void change(const Instruction& instruction, Warp& warp) {
    warp.forActive([&](unsigned lane) {
        char* memory = locate(instruction, warp, 1, lane, sizeof(T), atomically);
        T old;
        std::memcpy(&old, memory, sizeof(T));
        const T value = Change{}(old, warp.at(instruction, 2).get<T>(lane),
                                 warp.at(instruction, 3).get<T>(lane));
        std::memcpy(memory, &value, sizeof(T));
        warp.at(instruction, 0).set(lane, bitsOf(old));
    });
}

template <typename T> void addAtomics(Forms& forms, const std::string& prefix, unsigned space) {
    const auto add = [&]<typename Change>(const char* name, const std::string& type, Change,
                                          unsigned operands = 3) {
        forms[(prefix + name).append(type)] = {change<T, Change>, operands, space};
    };
    const std::string type = suffixOf<T>();
    add(".min.", type, [](T old, T value, T) { return std::min(old, value); });
    add(".max.", type, [](T old, T value, T) { return std::max(old, value); });
    if constexpr (std::is_unsigned_v<T>) {
        const std::string bits = "b" + type.substr(1);
        add(".add.", type, [](T old, T value, T) { return old + value; });
        add(".and.", bits, [](T old, T value, T) { return old & value; });
        add(".or.", bits, [](T old, T value, T) { return old | value; });
        add(".xor.", bits, [](T old, T value, T) { return old ^ value; });
        add(".exch.", bits, [](T, T value, T) { return value; });
        add(
            ".cas.", bits, [](T old, T wanted, T value) { return old == wanted ? value : old; }, 4);
    }
}

/// Floats and plain bits move as unsigned integers do.
template <typename T> void addMoves(Forms& forms, const std::string& where, unsigned option) {
    for (const char kind : std::string_view(std::is_signed_v<T> ? "s" : "ubf")) {
        for (const unsigned count : {1U, 2U, 4U}) {
            std::string rest = where + (count > 1 ? ".v" + std::to_string(count) : "");
            rest.append({'.', kind}).append(std::to_string(8 * sizeof(T)));
            forms["ld" + rest] = {load<T>, 1 + count, option};
            if (option != job) {
                forms["st" + rest] = {store<T>, 1 + count, option};
            }
        }
    }
}

template <u64 Shift> void shiftAddress(const Instruction& instruction, Warp& warp) {
    warp.forActive([&](unsigned lane) {
        warp.at(instruction, 0).set(lane, warp.at(instruction, 1).get<u64>(lane) + Shift);
    });
}

} // namespace

void addAccesses(Forms& forms) {
    const std::pair<std::string, Space> spaces[]{
        {"", generic}, {".global", global}, {".shared", shared}};
    forTypes<u8, u16, u32, u64, s8, s16, s32, s64>([&]<typename T>(T) {
        for (const auto& space : spaces) {
            addMoves<T>(forms, space.first, space.second);
            addMoves<T>(forms, ".volatile" + space.first, space.second + isVolatile);
            if constexpr (sizeof(T) >= 4) {
                addAtomics<T>(forms, "atom" + space.first, space.second);
            }
        }
        addMoves<T>(forms, ".global.nc", global);
        addMoves<T>(forms, ".local", local);
        addMoves<T>(forms, ".param", job);
    });
    forms["cvta.global.u64"] = forms["cvta.to.global.u64"] = {shiftAddress<0>, 2, 0, Role::Copy};
    forms["cvta.local.u64"] = {shiftAddress<localWindow>, 2, 0, Role::Copy};
    forms["cvta.to.local.u64"] = {shiftAddress<0 - localWindow>, 2, 0, Role::Copy};
    forms["cvta.shared.u64"] = {shiftAddress<sharedWindow>, 2, 0, Role::Copy};
    forms["cvta.to.shared.u64"] = {shiftAddress<0 - sharedWindow>, 2, 0, Role::Copy};
}

} // namespace txs::on_host::ptx
