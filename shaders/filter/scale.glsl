// Parameters: the factors of the first three channels, and of any others.

vec4 filterPixel(ivec2 p) {
    vec4 factors = vec4(parameter(3));
    if (FIRST_CHANNEL == 0) {
        factors.rgb = vec3(parameter(0), parameter(1), parameter(2));
    }
    precise vec4 scaled = source(p) * factors;
    return scaled;
}
