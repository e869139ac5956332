// Parameters: each channel's mean.
vec4 gainPoint(vec4 light, ivec2 p) {
    int at = FIRST_CHANNEL;
    vec4 means = vec4(parameter(at), parameter(at + 1), parameter(at + 2), parameter(at + 3));
    return quotient(means, light);
}

// The further inputs are that gain, and the dark frame.
vec4 flatPoint(vec4 samples, ivec2 p) {
    precise vec4 even = samples * secondInput(p);
    return even;
}

vec4 darkAndFlatPoint(vec4 samples, ivec2 p) {
    precise vec4 even = (samples - thirdInput(p)) * secondInput(p);
    return even;
}
