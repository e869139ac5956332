// RADIUS is 1 or 2. Once the rows of the window and then its columns are sorted, the median lies
// on or next to the rising diagonal.

const int side = 2 * RADIUS + 1;

#if INTEGER_SAMPLES
#define Key vec4
#define toKey(samples) (samples)
#define fromKey(key) (key)
#else
// Floats are sorted as integers, which puts NaN above infinity on every device.
#define Key ivec4
ivec4 flipNegatives(ivec4 bits) {
    return bits ^ ((bits >> 31) & 0x7FFFFFFF);
}
ivec4 toKey(vec4 samples) {
    ivec4 bits = floatBitsToInt(samples);
    ivec4 size = bits & 0x7FFFFFFF;
    return mix(flipNegatives(bits), size, greaterThan(size, ivec4(0x7F800000)));
}
#define fromKey(key) intBitsToFloat(flipNegatives(key))
#endif

void order(inout Key low, inout Key high) {
    Key least = min(low, high);
    high = max(low, high);
    low = least;
}

Key middle(Key a, Key b, Key c) {
    return max(min(a, b), min(max(a, b), c));
}

void sortKeys(inout Key v[side]) {
#if RADIUS == 1
    order(v[0], v[1]), order(v[1], v[2]), order(v[0], v[1]);
#else
    order(v[0], v[3]), order(v[1], v[4]), order(v[0], v[2]), order(v[1], v[3]), order(v[0], v[1]);
    order(v[2], v[4]), order(v[1], v[2]), order(v[3], v[4]), order(v[2], v[3]);
#endif
}

// Written out, since a loop that a driver leaves rolled would put the window in memory.
#if RADIUS == 1
#define EACH(item) Key[side](item(0), item(1), item(2))
#else
#define EACH(item) Key[side](item(0), item(1), item(2), item(3), item(4))
#endif

Key[side] sortedRow(ivec2 p, int y) {
#define TAP(x) toKey(source(p + ivec2(x, y) - RADIUS))
    Key row[side] = EACH(TAP);
    sortKeys(row);
    return row;
}

vec4 filterPixel(ivec2 p) {
    Key r0[side] = sortedRow(p, 0), r1[side] = sortedRow(p, 1), r2[side] = sortedRow(p, 2);
#if RADIUS == 1
    return fromKey(middle(max(max(r0[0], r1[0]), r2[0]), middle(r0[1], r1[1], r2[1]),
                          min(min(r0[2], r1[2]), r2[2])));
#else
    Key r3[side] = sortedRow(p, 3), r4[side] = sortedRow(p, 4);
#define COLUMN(name, x) Key name[side] = Key[side](r0[x], r1[x], r2[x], r3[x], r4[x]); sortKeys(name)
    COLUMN(c0, 0); COLUMN(c1, 1); COLUMN(c2, 2); COLUMN(c3, 3); COLUMN(c4, 4);
    Key diagonal[side] = Key[side](c0[4], c1[3], c2[2], c3[1], c4[0]);
    sortKeys(diagonal);
    return fromKey(middle(max(max(c0[3], c1[2]), max(c2[1], c3[0])), diagonal[2],
                          min(min(c1[4], c2[3]), min(c3[2], c4[1]))));
#endif
}
