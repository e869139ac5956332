// Between packed rows of RGB and a tile's four-channel texels. If WIDEN, an invocation makes one
// texel, and otherwise one word of a row.
layout(local_size_x = 64, local_size_y = 4) in;
// The band's first row in the tile, its size, and the words in one packed row.
layout(location = 0) uniform ivec4 band;

const int samplesInWord = 32 / SAMPLE_BITS;

#if WIDEN
layout(std430, binding = 0) restrict readonly buffer Rows { uint words[]; };
layout(binding = 0) restrict writeonly uniform TexelImage tile;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (p.x < band.y && p.y < band.z) {
        Texel texel = Texel(0);
        for (int c = 0; c < 3; ++c) {
            int index = 3 * p.x + c;
            uint word = words[p.y * band.w + index / samplesInWord];
#if INTEGER_SAMPLES
            texel[c] = bitfieldExtract(word, index % samplesInWord * SAMPLE_BITS, SAMPLE_BITS);
#else
            texel[c] = uintBitsToFloat(word);
#endif
        }
        imageStore(tile, p + ivec2(0, band.x), texel);
    }
}
#else
layout(std430, binding = 0) restrict writeonly buffer Rows { uint words[]; };
layout(binding = 0) uniform TexelSampler tile;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (p.x < band.w && p.y < band.z) {
        uint word = 0u;
        for (int part = 0; part < samplesInWord; ++part) {
            int index = p.x * samplesInWord + part;
            Texel texel = texelFetch(tile, ivec2(min(index / 3, band.y - 1), p.y + band.x), 0);
#if INTEGER_SAMPLES
            word |= texel[index % 3] << part * SAMPLE_BITS;
#else
            word = floatBitsToUint(texel[index % 3]);
#endif
        }
        words[p.y * band.w + p.x] = word;
    }
}
#endif
