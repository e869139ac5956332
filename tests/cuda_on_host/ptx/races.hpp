#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace txs::on_host::ptx {

/// A volatile access counts as atomic.
enum Touch : std::uint8_t { reading = 1, writing = 2, atomically = 4 };

/// Finds bytes that two threads touch with no barrier between them, unless both only read or both
/// are atomic. It does not depend on the order in which they happened to run. Threads of two blocks
/// never have a barrier between them.
class Races {
public:
    struct Access {
        std::uint64_t address;
        unsigned bytes, thread;
        Touch touch;
    };

    void beginBlock(std::size_t sharedBytes);
    void passBarrier() { ++phase_; }

    // These give the cause of a fault, or null. The access is aligned.
    const char* inShared(const Access& access);
    /// Only the first MiB that a launch touches is followed, as that takes six times the room.
    const char* inGlobal(const Access& access);

private:
    /// The kinds of Touch that one byte has had.
    struct alignas(4) History {
        std::uint8_t thread = 0;
        /// It has `severalThreads` too, if they were not all by `thread`.
        std::uint8_t sinceBarrier = 0;
        std::uint8_t inBlock = 0;
        std::uint8_t inOtherBlocks = 0;
    };
    struct Word {
        std::uint64_t phase = 0;
        std::array<History, 4> bytes{};
    };
    static constexpr std::size_t pageBytes = 256;
    using Page = std::array<Word, pageBytes / 4>;

    const char* note(Word* words, const Access& access, bool shared) const;
    static const char* note(History& byte, const Access& access, bool shared);
    void bringUpToDate(Word& word, bool shared) const;

    /// It counts blocks and barriers.
    std::uint64_t phase_ = 0;
    std::uint64_t firstPhaseOfBlock_ = 0;
    std::vector<Word> shared_;
    std::unordered_map<std::uint64_t, Page> pages_;
    std::uint64_t lastPageNumber_ = 0;
    Page* lastPage_ = nullptr;
};

} // namespace txs::on_host::ptx
