// After each count of digits.comp, one invocation for each neighbour of a quantile finds the bin
// that holds its rank, and so one more byte of its key.
layout(std430, binding = 0) restrict buffer Words { uint words[]; };
layout(location = 1) uniform uvec4 places;
#define recordWords places.x
#define firstBin places.y
#define neighbours places.z
#define records places.w
#if FIRST
layout(location = 2) uniform uvec2 fractionBits;
#endif

void main() {
    uint index = groupIndex() * groupSize + gl_LocalInvocationIndex;
    uint record = index / 2u;
    uint side = index % 2u;
    if (record >= records || words[record * recordWords] == 0u) {
        return;
    }
    uint state = record * recordWords + neighbours + 2u * side;
#if FIRST
    // As QuantilePlace does.
    uint last = words[record * recordWords] - 1u;
    uint rank = min(uint(double(last) * packDouble2x32(fractionBits)) + side, last);
    uint bins = firstBin + record * 256u;
#else
    uint rank = words[state + 1u];
    uint bins = firstBin + index * 256u;
#endif
    uint digit = 0u;
    for (uint bin = 0u; bin < 256u; ++bin) {
        uint count = words[bins + bin];
        if (digit == bin && rank >= count) {
            rank -= count;
            ++digit;
        }
#if !FIRST
        words[bins + bin] = 0u;
#endif
    }
    words[state] = words[state] << 8 | digit;
    words[state + 1u] = rank;
}
