// Statistics of a seeded sample of a frame's pixels, drawn with replacement. Every tile sees the
// whole sample and adds the part that it holds, so tiling does not change the result.
layout(binding = 0) uniform TexelSampler image;
layout(location = 1) uniform uvec2 seed;
layout(location = 2) uniform uint sampleCount;
layout(location = 3) uniform uvec2 frame;
layout(location = 4) uniform uvec2 tileOrigin;
layout(location = 5) uniform uint firstSlot;

// MurmurHash3's finaliser: each bit of the input flips half of the output.
uint scramble(uint x) {
    x = (x ^ (x >> 16)) * 0x85ebca6bu;
    x = (x ^ (x >> 13)) * 0xc2b2ae35u;
    return x ^ (x >> 16);
}

void main() {
    begin();
    uvec2 key = uvec2(scramble(seed.x + 0x9e3779b9u), scramble(seed.y + 0x7f4a7c15u));
    uint first = groupIndex() * uint(JOB_SAMPLES);
    uint samples = min(uint(JOB_SAMPLES), sampleCount - first);
    for (uint i = gl_LocalInvocationIndex; i < samples; i += groupSize) {
        uint across = scramble(scramble(first + i + key.x) ^ key.y);
        uint down = scramble(across + key.x + 0x68bc21ebu);
        uvec2 p;
        uvec2 fraction;
        umulExtended(uvec2(across, down), frame, p, fraction);
        p -= tileOrigin;
        if (all(lessThan(p, uvec2(textureSize(image, 0))))) {
            add(texelFetch(image, ivec2(p), 0));
        }
    }
    finish(slotOf(firstSlot, groupIndex()));
}
