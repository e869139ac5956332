#pragma once

#include "cuda/kernels/jobs.hpp"

// All that differs between a card and the host, where the tests run the same kernels.
//
// A kernel is written for a whole block. Code outside a step is the same for every thread, and
// writes only its own variables. `eachThread` has a barrier on both sides, so no barrier can be
// forgotten, and threads can race only within one step. The host runs a step's threads in a
// different order each time, to show that.
//
//   eachThread(step)        Calls step(thread) for every thread.
//   eachThreadApart(step)   With no barrier. What it writes, others may use only after one.
//   PerThread<T>            A value that each thread keeps between steps.
//   vote(words, thread, b)  Makes bit `thread` of the words b. Every thread of the step calls it.
//   mergeWarps(values, f)   Outside a step: merges each warp's values into its first thread's.
//   atomic...               For a word that several threads of a step change.
//   readShared(word)        Reads such a word.
//   takeNext(count, more)   Adds to it, and gives what it was.
//   claim(word, nobody, c)  Makes it c if it is `nobody`, and says whether it is c.

namespace txs::cuda {

using Vector = Word __attribute__((vector_size(16)));

struct NoMemory {};

#ifdef __CUDA_ARCH__

#define TXS_UNROLLED _Pragma("unroll")
#define TXS_ROLLED _Pragma("nounroll")

template <typename Step> void eachThreadApart(const Step& step) {
    step(static_cast<unsigned>(__nvvm_read_ptx_sreg_tid_x()));
}

template <typename Step> void eachThread(const Step& step) {
    __syncthreads();
    eachThreadApart(step);
    __syncthreads();
}

template <typename Value> struct PerThread {
    Value own;
    Value& operator[](unsigned) { return own; }
};

inline void vote(Word* words, unsigned thread, bool yes) {
    const Word votes = __nvvm_vote_ballot_sync(~0U, yes);
    if (thread % warpThreads == 0) {
        words[thread / warpThreads] = votes;
    }
}

template <typename Value, typename Merge>
void mergeWarps(PerThread<Value>& values, const Merge& merge) {
    TXS_ROLLED
    for (int distance = warpThreads / 2; distance > 0; distance /= 2) {
        int words[sizeof(Value) / sizeof(int)];
        __builtin_memcpy(words, &values.own, sizeof(Value));
        TXS_UNROLLED
        for (int& word : words) {
            word = __nvvm_shfl_sync_down_i32(~0U, word, distance, warpThreads - 1);
        }
        Value other;
        __builtin_memcpy(&other, words, sizeof(Value));
        merge(values.own, other);
    }
}

inline void atomicFlip(Word& word, Word bits) {
    __atomic_fetch_xor(&word, bits, __ATOMIC_RELAXED);
}
inline void atomicSet(Word& word, Word bits) {
    __atomic_fetch_or(&word, bits, __ATOMIC_RELAXED);
}
inline void atomicLower(int& value, int to) {
    __atomic_fetch_min(&value, to, __ATOMIC_RELAXED);
}
inline void atomicRaise(int& value, int to) {
    __atomic_fetch_max(&value, to, __ATOMIC_RELAXED);
}

inline void atomicRaise(Word& value, Word to) {
    __atomic_fetch_max(&value, to, __ATOMIC_RELAXED);
}
inline void atomicIncrease(Word& value, Word by) {
    __atomic_fetch_add(&value, by, __ATOMIC_RELAXED);
}
inline std::uint64_t takeNext(std::uint64_t& count, std::uint64_t more) {
    return __atomic_fetch_add(&count, more, __ATOMIC_RELAXED);
}
inline Word readShared(const Word& value) {
    return *static_cast<const volatile Word*>(&value);
}
inline bool claim(Word& owner, Word nobody, Word claimant) {
    Word found = readShared(owner);
    if (found == nobody) {
        found = __sync_val_compare_and_swap(&owner, nobody, claimant);
    }
    return found == nobody || found == claimant;
}

/// Each digit of `choices` names a byte of the two words, for a byte of the result.
inline Word pickBytes(Word low, Word high, Word choices) {
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(choices));
    return low;
}

/// For a word of the job. The compiler would otherwise merge its load with one from memory, and to
/// that end copy the whole job to slow local memory.
inline std::uint64_t readApart(std::uint64_t word) {
    asm("" : "+l"(word));
    return word;
}

/// Adds the products of the bytes to `sum`.
inline Word dotOfBytes(Word a, Word b, Word sum) {
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

#else

#define TXS_UNROLLED
#define TXS_ROLLED

template <typename Step> void eachThread(const Step& step) {
    static thread_local unsigned order = 0;
    order = order * 1664525 + 1013904223;
    const unsigned first = order >> 24;
    const unsigned oddStride = order >> 16 | 1;
    for (unsigned turn = 0; turn < blockThreads; ++turn) {
        step((first + turn * oddStride) % blockThreads);
    }
}

template <typename Step> void eachThreadApart(const Step& step) {
    eachThread(step);
}

template <typename Value> struct PerThread {
    Value all[blockThreads];
    Value& operator[](unsigned thread) { return all[thread]; }
};

inline void vote(Word* words, unsigned thread, bool yes) {
    Word& word = words[thread / warpThreads];
    word = (word & ~(1U << thread % warpThreads)) | (yes ? 1U : 0U) << thread % warpThreads;
}

template <typename Value, typename Merge>
void mergeWarps(PerThread<Value>& values, const Merge& merge) {
    for (unsigned first = 0; first < blockThreads; first += warpThreads) {
        for (unsigned distance = warpThreads / 2; distance > 0; distance /= 2) {
            for (unsigned thread = first; thread < first + distance; ++thread) {
                merge(values[thread], values[thread + distance]);
            }
        }
    }
}

inline void atomicFlip(Word& word, Word bits) {
    word ^= bits;
}
inline void atomicSet(Word& word, Word bits) {
    word |= bits;
}
inline void atomicLower(int& value, int to) {
    value = least(value, to);
}
inline void atomicRaise(int& value, int to) {
    value = most(value, to);
}

inline void atomicRaise(Word& value, Word to) {
    value = most(value, to);
}
inline void atomicIncrease(Word& value, Word by) {
    value += by;
}
inline std::uint64_t takeNext(std::uint64_t& count, std::uint64_t more) {
    return (count += more) - more;
}
inline Word readShared(const Word& value) {
    return value;
}
inline bool claim(Word& owner, Word nobody, Word claimant) {
    owner = owner == nobody ? claimant : owner;
    return owner == claimant;
}

inline Word pickBytes(Word low, Word high, Word choices) {
    Word picked = 0;
    for (unsigned place = 0; place < 4; ++place, choices >>= 4) {
        picked |= (((choices & 4) != 0 ? high : low) >> 8 * (choices & 3) & 255) << 8 * place;
    }
    return picked;
}

inline std::uint64_t readApart(std::uint64_t word) {
    return word;
}

inline Word dotOfBytes(Word a, Word b, Word sum) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
        sum += (a >> shift & 255) * (b >> shift & 255);
    }
    return sum;
}

#endif

/// Bytes since the last multiple of 16.
inline unsigned misalignment(const void* address) {
    return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address) % sizeof(Vector));
}

/// A card faults on an address that is not a multiple of the size, so the host does too.
template <typename Value> Value& alignedAt(Byte* address) {
#ifndef __CUDA_ARCH__
    if (misalignment(address) % sizeof(Value) != 0) {
        __builtin_trap();
    }
#endif
    return *reinterpret_cast<Value*>(address);
}

/// One thread's share of rows of slots, with no division after the first.
struct SlotWalk {
    SlotWalk(unsigned thread, unsigned threads, unsigned slotsPerRow)
        : row(thread / slotsPerRow), slot(thread % slotsPerRow), rowStep(threads / slotsPerRow),
          slotStep(threads % slotsPerRow), slots(slotsPerRow) {}

    void advance() {
        slot += slotStep;
        row += rowStep + (slot >= slots ? 1 : 0);
        slot -= slot >= slots ? slots : 0;
    }

    unsigned row, slot, rowStep, slotStep, slots;
};

} // namespace txs::cuda
