// constant(0) is the radius, 1 or 2. Once the rows of the window and then its columns are sorted,
// the median lies on or next to the rising diagonal. It is all written out, since a loop that a
// driver leaves rolled would put the window in memory.

// Floats are sorted as integers, which puts NaN above infinity on every device.
ivec4 flipNegatives(ivec4 bits) { return bits ^ ((bits >> 31) & 0x7FFFFFFF); }

ivec4 keyAt(ivec2 p) {
    ivec4 bits = floatBitsToInt(source(p));
    ivec4 size = bits & 0x7FFFFFFF;
    return INTEGER_SAMPLES ? bits
                           : mix(flipNegatives(bits), size, greaterThan(size, ivec4(0x7F800000)));
}

vec4 fromKey(ivec4 key) { return intBitsToFloat(INTEGER_SAMPLES ? key : flipNegatives(key)); }

void order(inout ivec4 low, inout ivec4 high) {
    ivec4 least = min(low, high);
    high = max(low, high);
    low = least;
}

ivec4 middle(ivec4 a, ivec4 b, ivec4 c) { return max(min(a, b), min(max(a, b), c)); }

void sortFive(inout ivec4 a, inout ivec4 b, inout ivec4 c, inout ivec4 d, inout ivec4 e) {
    order(a, d), order(b, e), order(a, c), order(b, d), order(a, b);
    order(c, e), order(b, c), order(d, e), order(c, d);
}

void sortedThree(ivec2 p, out ivec4 v[3]) {
    v[0] = keyAt(p - ivec2(1, 0)), v[1] = keyAt(p), v[2] = keyAt(p + ivec2(1, 0));
    order(v[0], v[1]), order(v[1], v[2]), order(v[0], v[1]);
}

void sortedFive(ivec2 p, out ivec4 v[5]) {
    v[0] = keyAt(p - ivec2(2, 0)), v[1] = keyAt(p - ivec2(1, 0)), v[2] = keyAt(p);
    v[3] = keyAt(p + ivec2(1, 0)), v[4] = keyAt(p + ivec2(2, 0));
    sortFive(v[0], v[1], v[2], v[3], v[4]);
}

vec4 medianOfNine(ivec2 p) {
    ivec4 a[3], b[3], c[3];
    sortedThree(p - ivec2(0, 1), a), sortedThree(p, b), sortedThree(p + ivec2(0, 1), c);
    return fromKey(middle(max(max(a[0], b[0]), c[0]), middle(a[1], b[1], c[1]),
                          min(min(a[2], b[2]), c[2])));
}

vec4 medianOfTwentyFive(ivec2 p) {
    ivec4 a[5], b[5], c[5], d[5], e[5];
    sortedFive(p - ivec2(0, 2), a), sortedFive(p - ivec2(0, 1), b), sortedFive(p, c);
    sortedFive(p + ivec2(0, 1), d), sortedFive(p + ivec2(0, 2), e);
    sortFive(a[0], b[0], c[0], d[0], e[0]), sortFive(a[1], b[1], c[1], d[1], e[1]);
    sortFive(a[2], b[2], c[2], d[2], e[2]), sortFive(a[3], b[3], c[3], d[3], e[3]);
    sortFive(a[4], b[4], c[4], d[4], e[4]), sortFive(e[0], d[1], c[2], b[3], a[4]);
    return fromKey(middle(max(max(d[0], c[1]), max(b[2], a[3])), c[2],
                          min(min(e[1], d[2]), min(c[3], b[4]))));
}

vec4 filterPixel(ivec2 p) { return constant(0) == 1 ? medianOfNine(p) : medianOfTwentyFive(p); }
