// Writes a tile, or one value if IMAGE_CHANNELS is 0, into the caller's texture. If TARGET_FORMAT
// is defined it is a compute pass. Far more formats can be drawn to than stored to.
layout(location = 1) uniform int lastRow;
layout(location = 2) uniform ivec2 tileOrigin;

#if IMAGE_CHANNELS == 0
layout(location = 3) uniform vec4 value;

Texel samplesAt(ivec2 texel) { return Texel(value); }
#else
layout(binding = 0) uniform TexelSampler tile;

Texel samplesAt(ivec2 texel) {
    Texel samples = texelFetch(tile, texel, 0);
    return IMAGE_CHANNELS == CHANNELS ? samples : samples.xxxy;
}
#endif

ivec2 flipped(ivec2 p) { return FLIP_ROWS == 1 ? ivec2(p.x, lastRow - p.y) : p; }

#ifdef TARGET_FORMAT
// Where jobs overlap they store the same value, so their order does not matter.
layout(binding = 0, TARGET_FORMAT) restrict uniform ForeignImage target;

void visit(ivec2 texel) {
    ivec2 p = flipped(texel + tileOrigin);
    Foreign result = toForeign(samplesAt(texel));
#if WRITTEN < COMPONENTS
    result = mix(imageLoad(target, p), result, lessThan(ivec4(0, 1, 2, 3), ivec4(WRITTEN)));
#endif
    imageStore(target, p, result);
}

void main() { runJob(); }
#else
layout(location = 0) out Foreign result;
layout(binding = 1) uniform usampler2D mask;
layout(location = 4) uniform ivec2 maskOffset;

void main() {
    ivec2 p = flipped(ivec2(gl_FragCoord.xy));
#if MASKED
    ivec2 bit = p + maskOffset;
    if ((texelFetch(mask, ivec2(bit.x >> 5, bit.y), 0).r >> (bit.x & 31) & 1u) == uint(OUTSIDE)) {
        discard;
    }
#endif
    result = toForeign(samplesAt(p - tileOrigin));
}
#endif
