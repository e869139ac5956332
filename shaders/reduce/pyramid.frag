// One level of the pyramid: each fragment adds 2x2 texels of the level before, or of the image
// if FIRST_LEVEL. A sum takes two words: a 64-bit integer, or a double and then a count too.
#if FIRST_LEVEL
layout(binding = 0) uniform TexelSampler image;
#else
layout(binding = 0) uniform usampler2D lowWords;
layout(binding = 1) uniform usampler2D highWords;
layout(binding = 2) uniform usampler2D counts;
#endif
// The texels to add: origin and size.
layout(location = 0) uniform ivec4 area;

layout(location = 0) out uvec4 low;
layout(location = 1) out uvec4 high;

#if INTEGER_SAMPLES
void add(ivec2 p) {
#if FIRST_LEVEL
    low += texelFetch(image, p, 0);
#else
    uvec4 carry;
    low = uaddCarry(low, texelFetch(lowWords, p, 0), carry);
    high += texelFetch(highWords, p, 0) + carry;
#endif
}
#else
layout(location = 2) out uvec4 count;
double sum[4] = double[4](0.0, 0.0, 0.0, 0.0);

void add(ivec2 p) {
#if FIRST_LEVEL
    vec4 texel = texelFetch(image, p, 0);
    for (int c = 0; c < CHANNELS; ++c) {
        if (!isNaN(texel[c])) {
            sum[c] += widen(texel[c]);
            ++count[c];
        }
    }
#else
    uvec4 lows = texelFetch(lowWords, p, 0);
    uvec4 highs = texelFetch(highWords, p, 0);
    for (int c = 0; c < CHANNELS; ++c) {
        sum[c] += packDouble2x32(uvec2(lows[c], highs[c]));
    }
    count += texelFetch(counts, p, 0);
#endif
}
#endif

void main() {
    low = high = uvec4(0u);
#if !INTEGER_SAMPLES
    count = uvec4(0u);
#endif
    for (int i = 0; i < 4; ++i) {
        ivec2 p = 2 * ivec2(gl_FragCoord.xy) + ivec2(i & 1, i >> 1);
        if (all(lessThan(p, area.zw))) {
            add(area.xy + p);
        }
    }
#if !INTEGER_SAMPLES
    for (int c = 0; c < CHANNELS; ++c) {
        uvec2 halves = unpackDouble2x32(sum[c]);
        low[c] = halves.x;
        high[c] = halves.y;
    }
#endif
}
