#include "races.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace txs::on_host::ptx {
namespace {

constexpr std::uint8_t severalThreads = 8;

bool clashes(unsigned earlier, Touch touch) {
    return earlier != 0 && (touch == writing || (earlier & ~unsigned{severalThreads}) != touch);
}

} // namespace

void Races::beginBlock(std::size_t sharedBytes) {
    firstPhaseOfBlock_ = ++phase_;
    shared_.resize(sharedBytes / 4 + 1);
}

void Races::bringUpToDate(Word& word, bool shared) const {
    for (History& byte : word.bytes) {
        if (word.phase < firstPhaseOfBlock_) {
            byte.inOtherBlocks = shared ? 0 : byte.inOtherBlocks | byte.inBlock;
            byte.inBlock = 0;
        }
        byte.thread = byte.sinceBarrier = 0;
    }
    word.phase = phase_;
}

const char* Races::note(History& byte, const Access& access, bool shared) {
    if (byte.sinceBarrier == 0) {
        byte.thread = static_cast<std::uint8_t>(access.thread);
    } else if (byte.thread != access.thread || (byte.sinceBarrier & severalThreads) != 0) {
        if (clashes(byte.sinceBarrier, access.touch)) {
            return shared
                       ? "a race in shared memory, with no barrier since another thread's access"
                       : "a race in global memory, with no barrier since another thread's access";
        }
        byte.sinceBarrier |= severalThreads;
    }
    if (clashes(byte.inOtherBlocks, access.touch)) {
        return "a race in global memory, with another block";
    }
    if (shared && access.touch != writing && (byte.inBlock & writing) == 0) {
        return "a race in shared memory, or a read of what is never written";
    }
    byte.sinceBarrier |= access.touch;
    byte.inBlock |= access.touch;
    return nullptr;
}

const char* Races::note(Word* words, const Access& access, bool shared) const {
    for (Word& word : std::span(words, (access.bytes + 3) / 4)) {
        if (word.phase != phase_) {
            bringUpToDate(word, shared);
        }
        // Most words are only ever touched whole, so that one byte stands for all.
        const auto bits = std::bit_cast<std::array<std::uint32_t, 4>>(word.bytes);
        const bool whole =
            access.bytes >= 4 && bits[0] == bits[1] && bits[0] == bits[2] && bits[0] == bits[3];
        for (History& byte :
             std::span(word.bytes)
                 .subspan(access.address % 4, whole ? 1 : std::min(access.bytes, 4U))) {
            History next = byte;
            if (const char* fault = note(next, access, shared)) {
                return fault;
            }
            byte = next;
            if (whole) {
                word.bytes = {next, next, next, next};
            }
        }
    }
    return nullptr;
}

const char* Races::inShared(const Access& access) {
    return note(&shared_[access.address / 4], access, true);
}

const char* Races::inGlobal(const Access& access) {
    constexpr std::size_t mostPages = (1 << 20) / pageBytes;
    if (const std::uint64_t number = access.address / pageBytes; number != lastPageNumber_) {
        const auto found =
            pages_.size() < mostPages ? pages_.try_emplace(number).first : pages_.find(number);
        lastPageNumber_ = number;
        lastPage_ = found != pages_.end() ? &found->second : nullptr;
    }
    return lastPage_ != nullptr ? note(&(*lastPage_)[access.address % pageBytes / 4], access, false)
                                : nullptr;
}

} // namespace txs::on_host::ptx
