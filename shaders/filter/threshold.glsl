// Parameter: the level.

vec4 filterPixel(ivec2 p) {
    precise vec4 samples = source(p);
    vec4 result = mix(vec4(0.0), vec4(FULL_SCALE), greaterThan(samples, vec4(parameter(0))));
#if INTEGER_SAMPLES
    return result;
#else
    return mix(result, samples, isNaN(samples));
#endif
}
