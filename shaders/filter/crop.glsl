// Parameters: the first column and row, and each channel's value past the frame.

vec4 filterPixel(ivec2 p) {
    p += ivec2(parameter(0), parameter(1));
    if (all(greaterThanEqual(p, ivec2(0))) && all(lessThan(p, inputSize()))) {
        return original(p);
    }
    const int first = 2 + FIRST_CHANNEL;
    return vec4(parameter(first), parameter(first + 1), parameter(first + 2), parameter(first + 3));
}
