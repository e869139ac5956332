// Parameter: the exponent. A negative sample keeps its sign, and pow() is kept from the samples
// for which it is undefined.

vec4 filterPoint(vec4 samples, ivec2 p) {
    vec4 raised = FULL_SCALE * pow(abs(samples) * (1.0 / FULL_SCALE), vec4(parameter(0)));
    if (INTEGER_SAMPLES) {
        return mix(raised, samples, equal(samples, vec4(0.0)));
    }
    uvec4 bits = floatBitsToUint(samples);
    vec4 withSign = uintBitsToFloat(floatBitsToUint(raised) | (bits & 0x80000000u));
    bvec4 zeroOrNotFinite = greaterThanEqual((bits & 0x7FFFFFFFu) - 1u, uvec4(0x7F7FFFFFu));
    return mix(withSign, samples, zeroOrNotFinite);
}
