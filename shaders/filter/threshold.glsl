// Parameter: the level. NaN is not above it.

vec4 filterPixel(ivec2 p) {
    precise vec4 samples = source(p);
    return mix(vec4(0.0), vec4(FULL_SCALE), greaterThan(samples, vec4(parameter(0))));
}
