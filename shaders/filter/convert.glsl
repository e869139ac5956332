// Parameters: two parts of the factor.
vec4 convertPoint(vec4 samples, ivec2 p) {
    precise vec4 scaled = samples * parameter(0);
    if (INTEGER_SAMPLES) {
        scaled += samples * parameter(1);
    }
    return scaled;
}

// Parameters: for each channel, what is taken off, and a factor.
vec4 normalizePoint(vec4 samples, ivec2 p) {
    int at = 2 * FIRST_CHANNEL;
    vec4 offsets = vec4(parameter(at), parameter(at + 2), parameter(at + 4), parameter(at + 6));
    vec4 factors = vec4(parameter(at + 1), parameter(at + 3), parameter(at + 5), parameter(at + 7));
    precise vec4 result = (samples - offsets) * factors;
    return result;
}
