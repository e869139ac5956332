// Draws a tile, or one value if IMAGE_CHANNELS is 0, into the caller's texture. It is a fragment
// pass since far more formats can be drawn to than stored to.
layout(location = 0) uniform int lastRow;
layout(location = 0) out Foreign result;

#if MASKED
layout(binding = 1) uniform sampler2D mask;
layout(location = 1) uniform ivec2 maskOffset;
#ifdef OUTSIDE
const bool outside = true;
#else
const bool outside = false;
#endif
#endif

#if IMAGE_CHANNELS == 0
layout(location = 2) uniform vec4 value;

Texel samplesAt(ivec2 p) { return Texel(value); }
#else
layout(binding = 0) uniform TexelSampler tile;
layout(location = 2) uniform ivec2 tileOrigin;

Texel samplesAt(ivec2 p) {
    Texel texel = texelFetch(tile, p - tileOrigin, 0);
    return IMAGE_CHANNELS == CHANNELS ? texel : texel.xxxy;
}
#endif

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    if (FLIP_ROWS == 1) {
        p.y = lastRow - p.y;
    }
#if MASKED
    if ((texelFetch(mask, p + maskOffset, 0).r != 0.0) == outside) {
        discard;
    }
#endif
    result = toForeign(samplesAt(p));
}
