// A warp's lanes, and the instructions by which they exchange values.

#include "warp.hpp"

namespace txs::on_host::ptx {
namespace {

/// A table, as the baseline's vectors cannot shift each lane by its own count.
constexpr std::array<LaneSet, lanes> bitOfLane = [] {
    std::array<LaneSet, lanes> bits{};
    for (unsigned lane = 0; lane < lanes; ++lane) {
        bits[lane] = 1U << lane;
    }
    return bits;
}();

void blend(u32* __restrict into, const u32* __restrict values, const u32* __restrict chosen) {
    for (unsigned lane = 0; lane < lanes; ++lane) {
        into[lane] ^= (into[lane] ^ values[lane]) & chosen[lane];
    }
}

void requireWholeWarp(const Instruction& instruction, const Warp& warp) {
    const Register& members = warp.at(instruction, instruction.form.operands - 1);
    warp.forActive([&](unsigned lane) {
        if (warp.active != allLanes || members.low[lane] != allLanes) {
            throw Fault(lane, "only a whole warp may shuffle or vote");
        }
    });
}

enum Shuffle : unsigned { fromBelow, fromAbove, butterfly, fromIndex };

void shuffle(const Instruction& instruction, Warp& warp) {
    requireWholeWarp(instruction, warp);
    const Register values = warp.at(instruction, 1);
    const unsigned mode = instruction.form.option;
    for (int lane = 0; lane < int{lanes}; ++lane) {
        const auto own = static_cast<unsigned>(lane);
        const int step = warp.at(instruction, 2).get<int>(own) & 31;
        const int limits = warp.at(instruction, 3).get<int>(own);
        const int segment = limits >> 8 & 31;
        const int bound = (lane & segment) | (limits & 31 & ~segment);
        const int from = mode == fromBelow   ? lane - step
                         : mode == fromAbove ? lane + step
                         : mode == butterfly ? lane ^ step
                                             : (lane & segment) | (step & ~segment);
        const bool within = mode == fromBelow ? from >= bound : from <= bound;
        warp.at(instruction, 0).low[own] = values.low[within ? static_cast<unsigned>(from) : own];
    }
}

enum Vote : unsigned { ballot, ofAny, ofAll };

void countVotes(const Instruction& instruction, Warp& warp) {
    requireWholeWarp(instruction, warp);
    const LaneSet votes = warp.lanesWhere(instruction.operands[1]);
    const unsigned mode = instruction.form.option;
    const bool carried = mode == ofAny ? votes != 0 : votes == allLanes;
    warp.at(instruction, 0).low.fill(mode == ballot ? votes : u32{carried});
}

} // namespace

void Warp::activate(LaneSet set) {
    if (set != active) {
        active = set;
        for (unsigned lane = 0; lane < lanes; ++lane) {
            activeBits[lane] = (set & bitOfLane[lane]) != 0 ? ~0U : 0;
        }
    }
}

LaneSet Warp::lanesWhere(unsigned predicate) const {
    LaneSet set = 0;
    for (unsigned lane = 0; lane < lanes; ++lane) {
        set |= (0 - (registers[predicate].low[lane] & 1)) & bitOfLane[lane];
    }
    return set;
}

void Warp::write(Register& into, const Register& values, bool wide) const {
    blend(into.low.data(), values.low.data(), activeBits.data());
    if (wide) {
        blend(into.high.data(), values.high.data(), activeBits.data());
    }
}

void addExchanges(Forms& forms) {
    forms["shfl.sync.up.b32"] = {shuffle, 5, fromBelow, Role::Exchange};
    forms["shfl.sync.down.b32"] = {shuffle, 5, fromAbove, Role::Exchange};
    forms["shfl.sync.bfly.b32"] = {shuffle, 5, butterfly, Role::Exchange};
    forms["shfl.sync.idx.b32"] = {shuffle, 5, fromIndex, Role::Exchange};
    forms["vote.sync.ballot.b32"] = {countVotes, 3, ballot, Role::Exchange};
    forms["vote.sync.any.pred"] = {countVotes, 3, ofAny, Role::Exchange};
    forms["vote.sync.all.pred"] = {countVotes, 3, ofAll, Role::Exchange};
    forms["bar.sync"] = forms["barrier.sync"] = {nullptr, 1, 0, Role::Barrier};
    forms["bra"] = forms["bra.uni"] = {nullptr, 0, 0, Role::Branch};
    forms["ret"] = {nullptr, 0, 0, Role::Return};
}

} // namespace txs::on_host::ptx
