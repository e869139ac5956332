// Runs a launch: a block at a time, and each warp from one barrier to the next.

#include <algorithm>
#include <optional>
#include <random>

#include <fmt/core.h>

#include "warp.hpp"

namespace txs::on_host::ptx {
namespace {

/// Lanes of one warp that are about to start a run.
struct Party {
    std::size_t run;
    unsigned rank;
    LaneSet members;
};

class Launch {
public:
    Launch(const Program& program, const void* job, unsigned blocks) : program_(program) {
        machine_.job = {static_cast<const char*>(job), program.jobBytes};
        machine_.shared.resize(program.sharedBytes);
        machine_.localBytes = program.localBytes;
        machine_.local.assign(program.localBytes * cuda::blockThreads, '\x5A');
        // Kept, as it is megabytes. The driver runs one launch at a time.
        static std::vector<Register>& file = *new std::vector<Register>;
        file.resize(std::max<std::size_t>(file.size(), warps_.size() * program.registers));
        for (unsigned index = 0; index < warps_.size(); ++index) {
            Warp& warp = warps_[index];
            warp = {&machine_, &file[std::size_t{index} * program.registers], index * lanes};
            for (unsigned lane = 0; lane < lanes; ++lane) {
                warp.registers[threadIndex].set(lane, warp.firstThread + lane);
                warp.registers[gridBlocks].set(lane, blocks);
            }
            for (const auto& [value, holder] : program.constants) {
                warp.registers[holder].low.fill(static_cast<u32>(value));
                warp.registers[holder].high.fill(static_cast<u32>(value >> 32));
            }
        }
    }

    void runBlock(unsigned block, std::minstd_rand& random) {
        block_ = block;
        machine_.races.beginBlock(program_.sharedBytes);
        for (Warp& warp : warps_) {
            warp.registers[blockIndex].low.fill(block);
        }
        for (std::optional<std::size_t> start = 0; start;) {
            const std::size_t from = *start;
            const std::size_t order = random() % warps_.size();
            for (std::size_t turn = 0; turn < warps_.size(); ++turn) {
                Warp& warp = warps_[turn ^ order];
                const std::optional<std::size_t> reached = runToBarrier(warp, from);
                if (turn > 0 && reached != start) {
                    fail(program_.runs[reached ? *reached : *start].body.front(), warp.firstThread,
                         "not every warp of the block comes to this barrier");
                }
                start = reached;
            }
            machine_.races.passBarrier();
            machine_.tally.barriers += start ? 1U : 0U;
        }
    }

    [[nodiscard]] Tally tally() const { return machine_.tally; }

private:
    [[noreturn]] void fail(const Instruction& at, unsigned thread, std::string_view cause) const {
        throw std::runtime_error(
            fmt::format("{}, at line {} of the PTX, in thread {} of block {}: {}", program_.name,
                        at.line, thread, block_, cause));
    }

    [[nodiscard]] Role firstRole(std::size_t run) const {
        const std::vector<Instruction>& body = program_.runs[run].body;
        return body.empty() ? Role::Work : body.front().form.role;
    }

    /// Gives the run that starts with the barrier, or nothing if all the lanes have returned.
    std::optional<std::size_t> runToBarrier(Warp& warp, std::size_t from) {
        parties_.clear();
        runParty(warp, {from, 0, allLanes});
        while (!parties_.empty()) {
            const auto next = std::ranges::min_element(parties_, {}, &Party::rank);
            const Party party = *next;
            if (party.rank == waiting) {
                fail(program_.runs[party.run].body.front(),
                     warp.firstThread + static_cast<unsigned>(std::countr_one(party.members)),
                     "a lane never comes to this barrier, shuffle or vote");
            }
            if (firstRole(party.run) == Role::Barrier) {
                return party.run;
            }
            parties_.erase(next);
            runParty(warp, party);
        }
        return std::nullopt;
    }

    static LaneSet lanesPassing(const Instruction& instruction, const Warp& warp, LaneSet members) {
        if (instruction.guard == unguarded) {
            return members;
        }
        const LaneSet holding = warp.lanesWhere(instruction.guard);
        return members & (instruction.guardInverted ? ~holding : holding);
    }

    void runParty(Warp& warp, const Party& party) {
        const Run& run = program_.runs[party.run];
        machine_.tally.warpInstructions += run.counted;
        for (const Instruction& instruction : run.body) {
            const LaneSet passing = lanesPassing(instruction, warp, party.members);
            if (passing != 0 && instruction.form.execute != nullptr) {
                warp.activate(passing);
                try {
                    instruction.form.execute(instruction, warp);
                } catch (const Fault& fault) {
                    fail(instruction, warp.firstThread + fault.lane, fault.what());
                }
            }
        }
        const Role role = run.last.form.role;
        const LaneSet leaving =
            role == Role::Work ? 0 : lanesPassing(run.last, warp, party.members);
        send(run, party.run + 1, party.members & ~leaving);
        send(run, run.target, role == Role::Branch ? leaving : 0);
    }

    void send(const Run& from, std::size_t to, LaneSet members) {
        if (members == 0) {
            return;
        }
        const auto there = std::ranges::find(parties_, to, &Party::run);
        Party& party = there != parties_.end() ? *there : parties_.emplace_back(Party{to, 0, 0});
        party.members |= members;
        const Run& run = program_.runs[to];
        const bool needsAll = firstRole(to) == Role::Barrier || firstRole(to) == Role::Exchange;
        party.rank = needsAll && party.members != allLanes ? waiting
                     : run.rank <= from.rank               ? run.rankAgain
                                                           : run.rank;
    }

    /// The rank of lanes that cannot go on without the others.
    static constexpr unsigned waiting = ~0U;

    const Program& program_;
    Machine machine_;
    std::array<Warp, cuda::blockWarps> warps_;
    std::vector<Party> parties_;
    unsigned block_ = 0;
};

} // namespace

Tally launch(const Program& program, const void* job, unsigned blocks) {
    // A card promises nothing of the order of blocks or warps. A seed makes a failure repeat.
    static std::minstd_rand random(1);
    const bool backwards = random() % 2 == 0;
    Launch running(program, job, blocks);
    for (unsigned turn = 0; turn < blocks; ++turn) {
        running.runBlock(backwards ? blocks - 1 - turn : turn, random);
    }
    return running.tally();
}

} // namespace txs::on_host::ptx
