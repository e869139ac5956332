// Runs `filterPixel` as a fragment pass or, if COMPUTE, as a compute pass.
// Names here start with `txs`, to keep clear of those in a user's shader.
layout(std140, binding = 0) uniform TxsPass {
    ivec2 frameSize;
    // The frame position of the first texel of the textures read, and their last texel.
    ivec2 windowOrigin;
    ivec2 windowLast;
    // Likewise of the texture written.
    ivec2 targetOrigin;
    // Reflections repeat with this period, in pixels. The second is its inverse.
    vec2 period;
    vec2 frequency;
    vec4 parameters[1020];
} txsPass;

layout(binding = 0) uniform TexelSampler txsInput;
#if !FIRST_PASS
layout(binding = 1) uniform sampler2D txsPrevious;
#endif

#ifdef TxsSecond
layout(binding = 1) uniform TxsSecond txsSecond;
vec4 secondInput(ivec2 p) {
    return vec4(texelFetch(txsSecond, p - txsPass.targetOrigin, 0)).TxsSecondChannels;
}
#endif
#ifdef TxsThird
layout(binding = 2) uniform TxsThird txsThird;
vec4 thirdInput(ivec2 p) {
    return vec4(texelFetch(txsThird, p - txsPass.targetOrigin, 0)).TxsThirdChannels;
}
#endif

vec4 filterPixel(ivec2 p);

float txsParameter(int i) { return txsPass.parameters[i >> 2][i & 3]; }
float parameter(int i) { return txsParameter(i); }

ivec2 inputSize() { return txsPass.frameSize; }

vec4 original(ivec2 p) { return vec4(texelFetch(txsInput, p - txsPass.windowOrigin, 0)); }

vec4 source(ivec2 p) {
#if POINTWISE
    p -= txsPass.windowOrigin;
#else
    // The reflected position is the distance to the nearest multiple of the period.
    vec2 position = vec2(p);
    p = ivec2(abs(position - txsPass.period * roundEven(position * txsPass.frequency)));
    p = clamp(p - txsPass.windowOrigin, ivec2(0), txsPass.windowLast);
#endif
#if FIRST_PASS
    return vec4(texelFetch(txsInput, p, 0));
#else
    return texelFetch(txsPrevious, p, 0);
#endif
}

#define txsWhole (TxsOutputBits < 32)
const float txsWhite = txsWhole ? float((1 << (TxsOutputBits & 31)) - 1) : 1.0;

#if LAST_PASS && txsWhole
#define TxsResult uvec4
#define TxsTarget uimage2D
#else
#define TxsResult vec4
#define TxsTarget image2D
#endif

// A step's result with the input's alpha. Adding 2^23 rounds an integer sample half to even, into
// the low bits, faster than a card's conversion unit.
vec4 txsShifted(vec4 value, ivec2 p, int channels) {
#if TxsKeepsAlpha && COLOR_CHANNELS < CHANNELS
    value[channels - 1] = original(p)[CHANNELS - 1] * (txsWhite / FULL_SCALE);
#endif
    precise vec4 shifted = txsWhole ? min(max(value, 0.0), txsWhite) + 8388608.0 : value;
    return shifted;
}

// The same as the next step would read it back.
vec4 txsStored(vec4 value, ivec2 p, int channels) {
    precise vec4 stored = txsShifted(value, p, channels);
#if INTEGER_SAMPLES
    stored -= 8388608.0;
#endif
    return stored;
}

TxsResult txsFinished(vec4 value, ivec2 texel) {
#if LAST_PASS
    value = txsShifted(value, texel + txsPass.targetOrigin, OUTPUT_CHANNELS);
    // Nothing reads the padding, and this spares the arithmetic on it.
    value = mix(value, vec4(0.0), greaterThanEqual(ivec4(0, 1, 2, 3), ivec4(OUTPUT_CHANNELS)));
#endif
#if LAST_PASS && txsWhole
    return floatBitsToUint(value) & 0xffffu;
#else
    return value;
#endif
}

#if COMPUTE
layout(binding = 0) restrict writeonly uniform TxsTarget txsTarget;
// The texels to write: the first, and one past the last.
layout(location = 0) uniform ivec4 txsArea;
#endif

#define txsResult(texel) txsFinished(filterPixel((texel) + txsPass.targetOrigin), texel)

#if COMPUTE && !SEPARABLE
layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

void main() {
    ivec2 first = txsArea.xy + ivec2(gl_GlobalInvocationID.x,
                                     gl_WorkGroupID.y * uint(GROUP_HEIGHT * ROWS) +
                                         gl_LocalInvocationID.y);
    // All loads come before the first store, so that they are in flight together.
    TxsResult results[ROWS];
    for (int row = 0; row < ROWS; ++row) {
        results[row] = txsResult(min(first + ivec2(0, row * GROUP_HEIGHT), txsArea.zw - 1));
    }
    for (int row = 0; row < ROWS; ++row) {
        ivec2 texel = first + ivec2(0, row * GROUP_HEIGHT);
        if (all(lessThan(texel, txsArea.zw))) {
            imageStore(txsTarget, texel, results[row]);
        }
    }
}
#elif !COMPUTE
layout(location = 0) out TxsResult txsOutput;

void main() { txsOutput = txsResult(ivec2(gl_FragCoord.xy)); }
#endif
