// One byte of the median of a wide window, from the highest down. constant(0) is how many bits lie
// below it, and constant(1) says whether a pass before has found those above.
//
// A run goes down a column, and counts the samples that share those upper bits. A step costs one
// row of the window while the bits stay the same, and the whole window where they change.

// Floats sort as these words do, with NaN last.
uvec4 medianKey(vec4 samples) {
    if (INTEGER_SAMPLES) {
        return uvec4(samples);
    }
    uvec4 bits = floatBitsToUint(samples);
    uvec4 keys = bits ^ (uvec4(ivec4(bits) >> 31) | 0x80000000u);
    return keys | (uvec4(0u) - uvec4(isNaN(samples)));
}

vec4 medianSample(uvec4 keys) {
    if (INTEGER_SAMPLES) {
        return vec4(keys);
    }
    return uintBitsToFloat(keys ^ (uvec4(ivec4(~keys) >> 31) | 0x80000000u));
}

// `found` is the upper bits and the byte in hand, and `below` counts the samples under it.
#define MEDIAN_COUNT(c, keys, change)                                                              \
    if (c < CHANNELS) {                                                                            \
        below[c] += keys[c] < found[c] ? change : 0;                                               \
        if (constant(1) == 0 || (keys[c] ^ found[c]) < 256u) {                                     \
            counts[256 * c + int(keys[c] & 255u)] += change;                                       \
        }                                                                                          \
    }
#define MEDIAN_TAKE(place, change)                                                                 \
    {                                                                                              \
        uvec4 keys = medianKey(original(reflected(place))) >> uint(constant(0));                   \
        MEDIAN_COUNT(0, keys, change)                                                              \
        MEDIAN_COUNT(1, keys, change)                                                              \
        MEDIAN_COUNT(2, keys, change)                                                              \
        MEDIAN_COUNT(3, keys, change)                                                              \
    }
#define MEDIAN_CLEAR(c)                                                                            \
    if (c < CHANNELS) {                                                                            \
        counts[256 * c + bin] = 0;                                                                 \
    }
#define MEDIAN_SEEK(c)                                                                             \
    if (c < CHANNELS) {                                                                            \
        int bin = int(found[c] & 255u);                                                            \
        bool down = below[c] > rank && bin > 0;                                                    \
        int there = counts[256 * c + bin - (down ? 1 : 0)];                                        \
        int move = down ? -1 : below[c] + there <= rank && bin < 255 ? 1 : 0;                      \
        below[c] += move * there;                                                                  \
        found[c] += uint(move);                                                                    \
        moving = moving || move != 0;                                                              \
    }

void byteRun(ivec2 first, ivec2 count) {
    int rank = 2 * reach() * (reach() + 1);
    int counts[1024];
    ivec4 below = ivec4(0);
    uvec4 found = uvec4(0u);
    for (int y = 0; y < count.y; ++y) {
        ivec2 p = first + ivec2(0, y);
        uvec4 upper = constant(1) == 0 ? uvec4(0u) : floatBitsToUint(sourceInside(p));
        uvec4 changed = (found >> 8u) ^ upper;
        bool afresh = y == 0 || changed.x != 0u || (CHANNELS > 1 && changed.y != 0u) ||
                      (CHANNELS > 2 && changed.z != 0u) || (CHANNELS > 3 && changed.w != 0u);
        if (afresh) {
            found = upper << 8u | 128u;
            below = ivec4(0);
            for (int bin = 0; bin < 256; ++bin) {
                MEDIAN_CLEAR(0) MEDIAN_CLEAR(1) MEDIAN_CLEAR(2) MEDIAN_CLEAR(3)
            }
        }
        for (int row = afresh ? -reach() : reach(); row <= reach(); ++row) {
            for (int x = -reach(); x <= reach(); ++x) {
                MEDIAN_TAKE(p + ivec2(x, row), 1)
                if (!afresh) {
                    MEDIAN_TAKE(p + ivec2(x, -reach() - 1), -1)
                }
            }
        }
        for (bool moving = true; moving;) {
            moving = false;
            MEDIAN_SEEK(0) MEDIAN_SEEK(1) MEDIAN_SEEK(2) MEDIAN_SEEK(3)
        }
        emit(p, constant(0) == 0 ? medianSample(found) : uintBitsToFloat(found));
    }
}
