// Counts samples by one byte of their sort keys. gl/tally.cpp gives the method and the layout.
// The FIRST pass counts all samples, and the highest byte if there are BINS. Each later one counts
// the next byte of those that start as a quantile's two neighbours are known to.
layout(binding = 0) uniform TexelSampler image;
layout(std430, binding = 0) restrict buffer Words { uint words[]; };
layout(location = 1) uniform uvec4 places;
#define recordWords places.x
#define firstBin places.y
#define neighbours places.z
#define shift places.w

// One more, since an array cannot be empty.
shared uint groupBins[CHANNELS * BINS + 1];
shared uint groupCounts[CHANNELS * 2];
uvec4 present = uvec4(0u);
uvec4 nonzero = uvec4(0u);
uvec4 lower = uvec4(0u);
uvec4 upper = uvec4(0u);

void countSample(int c, uint key, bool isZero) {
    uint bin = uint(c * BINS) + (key >> shift & 255u);
#if FIRST
    ++present[c];
    nonzero[c] += isZero ? 0u : 1u;
#if BINS
    atomicAdd(groupBins[bin], 1u);
#endif
#else
    uint start = key >> shift >> 8;
    if (start == lower[c]) {
        atomicAdd(groupBins[bin], 1u);
    }
    if (start == upper[c]) {
        atomicAdd(groupBins[bin + 256u], 1u);
    }
#endif
}

void visit(ivec2 p) {
    Texel texel = texelFetch(image, p, 0);
    for (int c = 0; c < CHANNELS; ++c) {
#if INTEGER_SAMPLES
        countSample(c, texel[c], texel[c] == 0u);
#else
        uint bits = floatBitsToUint(texel[c]);
        if (!isNaN(texel[c])) {
            countSample(c, bits > 0x80000000u ? ~bits : bits | 0x80000000u, bits << 1 == 0u);
        }
#endif
    }
}

void main() {
    uint record = jobs[groupIndex()].slot;
    for (int i = int(gl_LocalInvocationIndex); i < CHANNELS * BINS; i += int(groupSize)) {
        groupBins[i] = 0u;
    }
    if (gl_LocalInvocationIndex < uint(CHANNELS * 2)) {
        groupCounts[gl_LocalInvocationIndex] = 0u;
    }
#if !FIRST
    for (int c = 0; c < CHANNELS; ++c) {
        lower[c] = words[(record + uint(c)) * recordWords + neighbours];
        upper[c] = words[(record + uint(c)) * recordWords + neighbours + 2u];
    }
#endif
    barrier();
    runJob();
#if FIRST
    for (int c = 0; c < CHANNELS; ++c) {
        atomicAdd(groupCounts[2 * c], present[c]);
        atomicAdd(groupCounts[2 * c + 1], nonzero[c]);
    }
#endif
    barrier();
    for (int i = int(gl_LocalInvocationIndex); i < CHANNELS * BINS; i += int(groupSize)) {
        if (groupBins[i] != 0u) {
            atomicAdd(words[firstBin + record * uint(BINS) + uint(i)], groupBins[i]);
        }
    }
#if FIRST
    uint own = gl_LocalInvocationIndex;
    if (own < uint(CHANNELS * 2)) {
        atomicAdd(words[(record + own / 2u) * recordWords + own % 2u], groupCounts[own]);
    }
#endif
}
