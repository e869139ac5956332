#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// An interpreter of PTX, a warp at a time. It runs what the compiler made of the kernels, the
// card's half of block.hpp included, and stops at what a card would get wrong only now and then.
// Every failure is a std::runtime_error that names the kernel and the line.

namespace txs::on_host::ptx {

struct Instruction;
struct Warp;

enum class Role : std::uint8_t {
    Work,
    /// The assembler drops most copies, so they are not counted.
    Copy,
    /// The whole warp must be there.
    Exchange,
    Barrier,
    Branch,
    Return
};

/// What an opcode means, with all its modifiers.
struct Form {
    void (*execute)(const Instruction&, Warp&) = nullptr;
    /// Each member of a vector counts.
    unsigned operands = 0;
    /// For `execute`, such as a comparison or a state space.
    unsigned option = 0;
    Role role = Role::Work;
};

/// By opcode, such as "add.s32". A new instruction is a line in one of the functions below.
using Forms = std::map<std::string, Form, std::less<>>;
void addArithmetic(Forms& forms);
void addAccesses(Forms& forms);
void addExchanges(Forms& forms);

/// The first registers. Constants and the addresses of variables are registers too.
enum Special : unsigned { threadIndex, blockIndex, gridBlocks, carryFlag, specials };
inline constexpr unsigned unguarded = ~0U;

struct Instruction {
    Form form{};
    std::array<unsigned, 5> operands{};
    /// Added to the address.
    std::int64_t offset = 0;
    unsigned guard = unguarded;
    bool guardInverted = false;
    unsigned line = 0;
};

/// Instructions that lanes run together. Only the first may wait for other lanes.
struct Run {
    std::vector<Instruction> body{};
    /// A branch, a return, or else neither.
    Instruction last{};
    /// Where a branch leads. The other lanes go on to the next run.
    std::size_t target = 0;
    /// Of lanes that have parted, the lowest in rank go first, so they meet as soon as they can.
    unsigned rank = 0;
    /// That of lanes which come back to it for a loop's next turn, after all the rest of the loop.
    unsigned rankAgain = 0;
    unsigned counted = 0;
};

struct Program {
    std::string name{};
    std::size_t jobBytes = 0;
    std::size_t sharedBytes = 0;
    /// Of each thread.
    std::size_t localBytes = 0;
    unsigned registers = specials;
    /// The register that holds each.
    std::map<std::uint64_t, unsigned> constants{};
    std::vector<Run> runs{};
};

std::vector<Program> parse(std::string_view text);
void rankRuns(std::vector<Run>& runs);

/// For comparing two versions of a kernel. They are of PTX, and say nothing of a card's time.
struct Tally {
    std::uint64_t warpInstructions = 0;
    std::uint64_t barriers = 0;
    /// A warp reads the job at one address at a time. These are the reads after its first.
    std::uint64_t repeatedJobReads = 0;
};

Tally launch(const Program& program, const void* job, unsigned blocks);

} // namespace txs::on_host::ptx
