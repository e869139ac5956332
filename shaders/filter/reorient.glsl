// Constants: whether rows become columns, and whether the result is mirrored in x, and in y.
// Parameters: the first column and row of the input that are read.

vec4 filterPixel(ivec2 p) {
    ivec2 far = resultSize() - 1 - p;
    p = ivec2(constant(1) != 0 ? far.x : p.x, constant(2) != 0 ? far.y : p.y);
    return original((constant(0) != 0 ? ivec2(p.y, p.x) : p) + ivec2(parameter(0), parameter(1)));
}
