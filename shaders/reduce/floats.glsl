// Statistics of float samples: in registers, then across the group in a fixed order, then into a
// partial result for each channel, which gl/totals.cpp finishes. NaN is left out.
// Nothing here divides (intel-emulated-doubles).
struct Moments {
    double sum;
    // Sums of the distances from one of the samples, and of their squares. Plain squares would
    // cancel when the mean is large.
    double distances;
    double squares;
    float origin;
    uint count;
    // A float's bits, changed so that they compare as the floats do.
    int least;
    int greatest;
};

layout(std430, binding = 0) restrict writeonly buffer Partials { Moments partials[]; };

shared Moments groupMoments[groupSize];
// Not vectors (nv-indexed-dvec).
Moments own[CHANNELS];

// The slot of one of several groups that share a record.
uint slotOf(uint firstSlot, uint group) { return firstSlot + group * uint(CHANNELS); }

void begin() {
    for (int c = 0; c < CHANNELS; ++c) {
        own[c] = Moments(0.0, 0.0, 0.0, 0.0, 0u, 0x7fffffff, -0x7fffffff);
    }
}

void add(vec4 texel) {
    for (int c = 0; c < CHANNELS; ++c) {
        if (!isNaN(texel[c])) {
            double value = widen(texel[c]);
#if FULL_DETAIL
            own[c].origin = own[c].count == 0u ? texel[c] : own[c].origin;
            double away = value - double(own[c].origin);
            own[c].distances += away;
            own[c].squares += away * away;
            int bits = floatBitsToInt(texel[c]);
            bits ^= bits >> 31 & 0x7fffffff;
            own[c].least = min(own[c].least, bits);
            own[c].greatest = max(own[c].greatest, bits);
#endif
            own[c].sum += value;
            ++own[c].count;
        }
    }
}

Moments merged(Moments a, Moments b) {
    if (a.count == 0u || b.count == 0u) {
        return a.count == 0u ? b : a;
    }
#if FULL_DETAIL
    double gap = double(b.origin) - double(a.origin);
    double moved = b.distances + double(b.count) * gap;
    a.squares += b.squares + gap * (b.distances + moved);
    a.distances += moved;
    a.least = min(a.least, b.least);
    a.greatest = max(a.greatest, b.greatest);
#endif
    a.sum += b.sum;
    a.count += b.count;
    return a;
}

void finish(uint slot) {
    uint index = gl_LocalInvocationIndex;
    for (int c = 0; c < CHANNELS; ++c) {
        Moments group = own[c];
        groupMoments[index] = group;
        barrier();
        for (uint reach = groupSize / 2u; reach > 0u; reach /= 2u) {
            if (index < reach) {
                group = merged(group, groupMoments[index + reach]);
                groupMoments[index] = group;
            }
            barrier();
        }
        if (index == 0u) {
            partials[slot + uint(c)] = group;
        }
    }
}
