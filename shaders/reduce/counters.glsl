// 64-bit counters, as pairs of words. Whoever wraps the low word carries, so any order is exact.
layout(std430, binding = 0) restrict buffer Counters { uint words[]; };

void addToCounter(uint word, uint low, uint high) {
    if (atomicAdd(words[word], low) > ~low) {
        ++high;
    }
    if (high != 0u) {
        atomicAdd(words[word + 1u], high);
    }
}
