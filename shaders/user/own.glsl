// Runs `shade`, of our own dialect, as a fragment or a compute pass. docs/shaders.md lists what it
// may use. Other names start with `txs`, to keep clear of the author's.
uniform TexelSampler txsInput;
uniform ivec2 txsFrameSize;
// The frame position of the first texel that is read, its last texel, and the first that is written.
uniform ivec2 txsWindowOrigin;
uniform ivec2 txsWindowLast;
uniform ivec2 txsTargetOrigin;
// Reflections repeat with this period, in pixels. The last two are its inverse.
uniform vec4 txsPeriod;

vec4 shade(ivec2 p);

ivec2 frameSize() { return txsFrameSize; }

// The distance to the nearest multiple of the period.
ivec2 txsReflected(ivec2 p, vec4 period) {
    return ivec2(abs(vec2(p) - period.xy * roundEven(vec2(p) * period.zw)));
}

vec4 pixel(ivec2 p) {
#if TxsPointwise
    p -= txsWindowOrigin;
#else
    p = clamp(txsReflected(p, txsPeriod) - txsWindowOrigin, ivec2(0), txsWindowLast);
#endif
    vec4 samples = vec4(texelFetch(txsInput, p, 0)) / FULL_SCALE;
    float alpha = TxsColors < CHANNELS || CHANNELS == 4 ? samples[CHANNELS - 1] : 1.0;
    return vec4(TxsColors == 1 ? samples.rrr : samples.rgb, alpha);
}

#ifdef TxsHas_pixelAt
vec4 pixelAt(vec2 place) {
    ivec2 p = ivec2(floor(place - 0.5));
    vec2 share = fract(place - 0.5);
    // A neighbour that has no share may be NaN, or past the reach.
    ivec2 q = p + ivec2(greaterThan(share, vec2(0.0)));
    return mix(mix(pixel(p), pixel(ivec2(q.x, p.y)), share.x),
               mix(pixel(ivec2(p.x, q.y)), pixel(q), share.x), share.y);
}
#endif

#ifdef TxsHas_inputPixel
uniform sampler2D txsChainInput;
vec4 inputPixel(ivec2 p) {
    ivec2 last = textureSize(txsChainInput, 0) - 1;
    vec2 period = vec2(max(2 * last, 1));
    return texelFetch(txsChainInput, min(txsReflected(p, vec4(period, 1.0 / period)), last), 0);
}
#endif

#ifdef TxsHas_frameTime
uniform float txsTime;
float frameTime() { return txsTime; }
#endif

#ifdef TxsHas_frameNumber
uniform int txsFrameNumber;
int frameNumber() { return txsFrameNumber; }
#endif

#if INTEGER_SAMPLES && !TxsUnrounded
#define TxsResult uvec4
#define TxsTarget uimage2D
#else
#define TxsResult vec4
#define TxsTarget image2D
#endif

TxsResult txsResult(ivec2 texel) {
    ivec2 p = texel + txsTargetOrigin;
    const float unit = TxsUnrounded == 1 ? 1.0 : FULL_SCALE;
    vec4 value = shade(p) * unit;
#if TxsColors < CHANNELS
    value[CHANNELS - 1] =
        float(texelFetch(txsInput, p - txsWindowOrigin, 0)[CHANNELS - 1]) * (unit / FULL_SCALE);
#endif
    // Nothing reads the padding, and this spares the arithmetic on it.
    value = mix(value, vec4(0.0), greaterThanEqual(ivec4(0, 1, 2, 3), ivec4(CHANNELS)));
#if INTEGER_SAMPLES && !TxsUnrounded
    // Adding 2^23 rounds half to even, into the low bits.
    precise vec4 shifted = min(max(value, 0.0), FULL_SCALE) + 8388608.0;
    return floatBitsToUint(shifted) & 0xffffu;
#else
    return value;
#endif
}

#if TxsCompute
layout(local_size_x = txsGroupX, local_size_y = txsGroupY) in;
layout(binding = 0) restrict writeonly uniform TxsTarget txsTarget;
// The texels to write: the first, and one past the last.
uniform ivec4 txsArea;

void main() {
    ivec2 first = txsArea.xy + ivec2(gl_GlobalInvocationID.x,
                                     gl_WorkGroupID.y * uint(txsGroupY * TxsRows) +
                                         gl_LocalInvocationID.y);
    // All loads come before the first store, so that they are in flight together.
    TxsResult results[TxsRows];
    for (int row = 0; row < TxsRows; ++row) {
        results[row] = txsResult(min(first + ivec2(0, row * txsGroupY), txsArea.zw - 1));
    }
    for (int row = 0; row < TxsRows; ++row) {
        ivec2 texel = first + ivec2(0, row * txsGroupY);
        if (all(lessThan(texel, txsArea.zw))) {
            imageStore(txsTarget, texel, results[row]);
        }
    }
}
#else
layout(location = 0) out TxsResult txsOutput;

void main() { txsOutput = txsResult(ivec2(gl_FragCoord.xy)); }
#endif
