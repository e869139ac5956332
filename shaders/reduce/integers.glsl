// Exact statistics of integer samples: in registers, then across the group, then into a record
// for each channel. A group adds at most 65,536 pixels, so its own sums fit in 32 bits.
//
// A record is eight words: count, sum and squares (two each), then ~min and max. Keeping the
// minimum inverted lets every field start at zero.
const uint countField = 0u;
const uint sumField = 1u;
const uint squaresLowField = 2u;
const uint squaresHighField = 3u;
const uint invertedMinField = 4u;
const uint maxField = 5u;

uint count = 0u;
uvec4 sum = uvec4(0u);
// The square of a u16 fills a word, so its halves are added apart.
uvec4 squaresLow = uvec4(0u);
uvec4 squaresHigh = uvec4(0u);
uvec4 least = uvec4(~0u);
uvec4 greatest = uvec4(0u);

shared uint groupFields[CHANNELS][6];

// The slot of one of several groups that share a record.
uint slotOf(uint firstSlot, uint group) { return firstSlot; }

void begin() {
    if (gl_LocalInvocationIndex < uint(CHANNELS)) {
        groupFields[gl_LocalInvocationIndex] = uint[6](0u, 0u, 0u, 0u, 0u, 0u);
    }
    barrier();
}

void add(uvec4 texel) {
    sum += texel;
#if FULL_DETAIL
    ++count;
    uvec4 square = texel * texel;
#if SAMPLE_BITS == 8
    squaresLow += square;
#else
    squaresLow += square & 0xffffu;
    squaresHigh += square >> 16;
#endif
    least = min(least, texel);
    greatest = max(greatest, texel);
#endif
}

void addToGroup(int channel, uint field, uint value) {
#if SUBGROUPS
    value = subgroupAdd(value);
    if (subgroupElect())
#endif
        atomicAdd(groupFields[channel][field], value);
}

void maxToGroup(int channel, uint field, uint value) {
#if SUBGROUPS
    value = subgroupMax(value);
    if (subgroupElect())
#endif
        atomicMax(groupFields[channel][field], value);
}

void finish(uint slot) {
    for (int channel = 0; channel < CHANNELS; ++channel) {
        addToGroup(channel, sumField, sum[channel]);
#if FULL_DETAIL
        addToGroup(channel, squaresLowField, squaresLow[channel]);
#if SAMPLE_BITS == 16
        addToGroup(channel, squaresHighField, squaresHigh[channel]);
#endif
        maxToGroup(channel, invertedMinField, ~least[channel]);
        maxToGroup(channel, maxField, greatest[channel]);
#endif
    }
#if FULL_DETAIL
    addToGroup(0, countField, count);
#endif
    barrier();

    uint channel = gl_LocalInvocationIndex;
    if (channel < uint(CHANNELS)) {
        uint record = (slot + channel) * 8u;
        addToCounter(record + 2u, groupFields[channel][sumField], 0u);
#if FULL_DETAIL
        addToCounter(record, groupFields[0][countField], 0u);
        uint high = groupFields[channel][squaresHighField];
        uint carry;
        uint low = uaddCarry(groupFields[channel][squaresLowField], high << 16, carry);
        addToCounter(record + 4u, low, (high >> 16) + carry);
        atomicMax(words[record + 6u], groupFields[channel][invertedMinField]);
        atomicMax(words[record + 7u], groupFields[channel][maxField]);
#endif
    }
}
