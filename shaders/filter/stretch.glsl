// Parameters: a base, a gain and an offset for each channel.

vec4 stretchPart(int part) {
    int first = 3 * FIRST_CHANNEL + part;
    return vec4(parameter(first), parameter(first + 3), parameter(first + 6), parameter(first + 9));
}

vec4 filterPoint(vec4 samples, ivec2 p) {
    precise vec4 value = (samples - stretchPart(0)) * stretchPart(1) + stretchPart(2);
    return value;
}
