// Parameters: the factors of the first three channels, and of any others.

vec4 filterPoint(vec4 samples, ivec2 p) {
    vec4 factors = FIRST_CHANNEL == 0 ? vec4(parameter(0), parameter(1), parameter(2), parameter(3))
                                      : vec4(parameter(3));
    precise vec4 scaled = samples * factors;
    return scaled;
}
