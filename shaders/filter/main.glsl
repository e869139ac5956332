// Runs TxsEntry as a fragment pass or, if TxsCompute, as a compute pass. gl/filter_programs.cpp
// writes txsTexel0 to 5, which read the input, the pass before and the earlier ones, and txsFinish.
// Names here start with `txs`, to keep clear of those in a user's shader.
layout(std140, binding = 0) uniform TxsPass {
    // Of the step's input, and of this pass's result.
    ivec4 sizes;
    // For each of those six: the first and the last place that may be read, and that of texel 0.
    ivec4 bounds[6];
    ivec4 origins[6];
    // Likewise of what is written.
    ivec4 written;
    ivec2 targetOrigin;
    ivec2 run;
    // Reflections repeat with this period, in pixels, and then its inverse: in the input, and in
    // the result of the pass before.
    vec4 periods[2];
    int reach;
    int invocations;
    vec4 parameters[1000];
} txsPass;

#if TxsManyParameters
layout(std430, binding = 1) restrict readonly buffer TxsParameters { float txsParameters[]; };
float txsParameter(int i) { return txsParameters[i]; }
#else
float txsParameter(int i) { return txsPass.parameters[i >> 2][i & 3]; }
#endif

#define txsWithin(n, p) (clamp(p, txsPass.bounds[n].xy, txsPass.bounds[n].zw) - txsPass.origins[n].xy)

// The distance to the nearest multiple of the period.
ivec2 txsReflected(ivec2 p, vec4 period) {
    vec2 position = vec2(p);
    return ivec2(abs(position - period.xy * roundEven(position * period.zw)));
}

ivec2 inputSize() { return txsPass.sizes.xy; }

#if TxsKind == TxsPoint
vec4 original(ivec2 p) { return txsTexel0(p - txsPass.origins[0].xy); }
vec4 txsSource(ivec2 p) { return txsTexel1(p - txsPass.origins[1].xy); }
#else
vec4 original(ivec2 p) { return txsTexel0(txsWithin(0, p)); }
vec4 txsSource(ivec2 p) { return txsTexel1(txsWithin(1, p)); }
#endif

vec4 txsInput(ivec2 p) { return original(p); }
vec4 source(ivec2 p) { return txsSource(txsReflected(p, txsPass.periods[1])); }

// A step's result, with the input's alpha at alpha.y. Adding 2^23 rounds an integer sample half to
// even, into the low bits, faster than a card's conversion unit. `white` is 0 for floats.
vec4 txsShifted(vec4 value, vec4 samples, ivec2 alpha, float gain, float white, bool mayBeNaN) {
    if (alpha.x > 0) {
        value[alpha.y] = samples[alpha.x] * gain;
    }
    if (white > 0.0 && mayBeNaN) {
        value = mix(value, vec4(0.0), isNaN(value));
    }
    precise vec4 shifted = white > 0.0 ? min(max(value, 0.0), white) + 8388608.0 : value;
    return shifted;
}

// The same as the next step would read it back.
vec4 txsUnshifted(vec4 shifted, float white) {
    precise vec4 stored = white > 0.0 ? shifted - 8388608.0 : shifted;
    return stored;
}

vec4 txsFinish(vec4 value, ivec2 p);

#if TxsFloatResult
#define TxsResult vec4
#define TxsTarget image2D
#else
#define TxsResult uvec4
#define TxsTarget uimage2D
#endif

TxsResult txsResult(vec4 value, ivec2 p) {
    // Nothing reads the padding, and this spares the arithmetic on it.
    bvec4 padding = greaterThanEqual(ivec4(0, 1, 2, 3), ivec4(TxsResultChannels));
    value = mix(txsFinish(value, p), vec4(0.0), padding);
#if TxsFloatResult
    return value;
#else
    return floatBitsToUint(value) & TxsResultBits;
#endif
}

#if TxsKind == TxsRun || (TxsCompute && TxsKind < TxsRun)
layout(binding = 0) restrict writeonly uniform TxsTarget txsTarget;
void txsStore(ivec2 p, TxsResult result) { imageStore(txsTarget, p - txsPass.targetOrigin, result); }
#endif

// The calls to make: the first, and one past the last. They are pixels, or the blocks of a Run, or
// a Table's indices in rows of 64.
layout(location = 0) uniform ivec4 txsCalls;

#define sourceInside txsSource
#define earlier(i, p) txsEarlier(i, p)
vec4 txsEarlier(int i, ivec2 p) {
    return i == 0   ? txsTexel2(txsWithin(2, p))
           : i == 1 ? txsTexel3(txsWithin(3, p))
           : i == 2 ? txsTexel4(txsWithin(4, p))
                    : txsTexel5(txsWithin(5, p));
}
vec4 picked(ivec2 p) {
    return vec4(earlier(0, p)[TxsPicks.x], earlier(1, p)[TxsPicks.y], earlier(2, p)[TxsPicks.z],
                earlier(3, p)[TxsPicks.w]);
}
ivec2 resultSize() { return txsPass.sizes.zw; }
ivec2 reflected(ivec2 p) { return txsReflected(p, txsPass.periods[0]); }
int reach() { return TxsReach; }

void emit(ivec2 p, vec4 value) {
#if TxsKind == TxsRun
    if (p == clamp(p, txsPass.written.xy, txsPass.written.zw)) {
        txsStore(p, txsResult(value, p));
    }
#endif
}

#if TxsHasTable
layout(std430, binding = 0) restrict buffer TxsWords { uint txsWords[]; };
uint table(int i) { return txsWords[i]; }
void setTable(int i, uint value) { txsWords[i] = value; }
// Most calls raise nothing, and a read is far cheaper than an atomic.
void tableRaise(int i, uint least) {
    if (txsWords[i] < least) {
        atomicMax(txsWords[i], least);
    }
}

#if TxsKind == TxsCount && ROWS > 1
// Each slot serves the first word that asks for it, so the few words of a histogram see one
// addition from each group.
const uint txsSlots = 2048u;
shared uint txsOwners[txsSlots];
shared uint txsAmounts[txsSlots];

void tableAdd(int i, uint amount) {
    uint slot = (uint(i) + uint(i) / txsSlots * 1031u) % txsSlots;
    uint owner = atomicCompSwap(txsOwners[slot], ~0u, uint(i));
    if (owner == ~0u || owner == uint(i)) {
        atomicAdd(txsAmounts[slot], amount);
    } else {
        atomicAdd(txsWords[i], amount);
    }
}
#else
void tableAdd(int i, uint amount) { atomicAdd(txsWords[i], amount); }
#endif
#else
uint table(int i) { return 0u; }
void setTable(int i, uint value) {}
void tableAdd(int i, uint amount) {}
void tableRaise(int i, uint least) {}
#endif

#if TxsKind == TxsPoint
vec4 TxsEntry(vec4 samples, ivec2 p);
#define txsPixel(p) txsResult(TxsEntry(txsSource(p), p), p)
#elif TxsKind == TxsPixel
vec4 TxsEntry(ivec2 p);
#define txsPixel(p) txsResult(TxsEntry(p), p)
#elif TxsKind == TxsRun
void TxsEntry(ivec2 first, ivec2 count);
void txsCall(ivec2 block) {
    ivec2 first = block * txsPass.run;
    TxsEntry(first, min(txsPass.run, txsPass.sizes.zw - first));
}
#elif TxsKind == TxsCount
void TxsEntry(vec4 samples, ivec2 p);
void txsCall(ivec2 p) { TxsEntry(original(p), p); }
#else
void TxsEntry(int index);
void txsCall(ivec2 place) {
    if (place.y * 64 + place.x < txsPass.invocations) {
        TxsEntry(place.y * 64 + place.x);
    }
}
#endif

#if !TxsCompute && TxsKind < TxsRun
layout(location = 0) out TxsResult txsOutput;

void main() { txsOutput = txsPixel(ivec2(gl_FragCoord.xy) + txsPass.targetOrigin); }
#elif !TxsCompute
void main() {
    if (!gl_HelperInvocation) {
        txsCall(txsCalls.xy + ivec2(gl_FragCoord.xy));
    }
}
#elif !TxsSeparable
layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

void main() {
    ivec2 first = txsCalls.xy + ivec2(gl_GlobalInvocationID.x,
                                      gl_WorkGroupID.y * uint(GROUP_HEIGHT * ROWS) +
                                          gl_LocalInvocationID.y);
#if TxsKind < TxsRun
    // All loads come before the first store, so that they are in flight together.
    TxsResult results[ROWS];
    for (int row = 0; row < ROWS; ++row) {
        ivec2 p = min(first + ivec2(0, row * GROUP_HEIGHT), txsCalls.zw - 1);
        results[row] = txsPixel(p);
    }
    for (int row = 0; row < ROWS; ++row) {
        ivec2 p = first + ivec2(0, row * GROUP_HEIGHT);
        if (all(lessThan(p, txsCalls.zw))) {
            txsStore(p, results[row]);
        }
    }
#elif ROWS > 1
    const uint invocations = uint(GROUP_WIDTH * GROUP_HEIGHT);
    for (uint slot = gl_LocalInvocationIndex; slot < txsSlots; slot += invocations) {
        txsOwners[slot] = ~0u;
        txsAmounts[slot] = 0u;
    }
    barrier();
    int end = first.x < txsCalls.z ? min(first.y + ROWS * GROUP_HEIGHT, txsCalls.w) : 0;
    for (ivec2 p = first; p.y < end; p.y += GROUP_HEIGHT) {
        txsCall(p);
    }
    barrier();
    for (uint slot = gl_LocalInvocationIndex; slot < txsSlots; slot += invocations) {
        if (txsAmounts[slot] != 0u) {
            atomicAdd(txsWords[txsOwners[slot]], txsAmounts[slot]);
        }
    }
#else
    if (all(lessThan(first, txsCalls.zw))) {
        txsCall(first);
    }
#endif
}
#endif
