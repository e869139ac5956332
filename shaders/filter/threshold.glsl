// Parameter: the level.

vec4 filterPoint(vec4 samples, ivec2 p) {
    vec4 result = mix(vec4(0.0), vec4(FULL_SCALE), greaterThan(samples, vec4(parameter(0))));
    return INTEGER_SAMPLES ? result : mix(result, samples, isNaN(samples));
}
