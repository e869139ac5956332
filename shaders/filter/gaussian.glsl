// One axis of the blur: along the rows, or with ACROSS_ROWS across them. SHARPEN makes the result
// an unsharp mask. Parameters: the radius, the amount, and the weights from the centre outwards.

vec4 filterPixel(ivec2 p) {
#ifdef ACROSS_ROWS
    const ivec2 axis = ivec2(0, 1);
#else
    const ivec2 axis = ivec2(1, 0);
#endif
    precise vec4 value = parameter(2) * source(p);
#ifdef RADIUS
    const int radius = RADIUS;
#else
    int radius = int(parameter(0));
#endif
    for (int k = 1; k <= radius; ++k) {
        value += parameter(2 + k) * (source(p - k * axis) + source(p + k * axis));
    }
#ifdef SHARPEN
    vec4 pixel = original(p);
    value = pixel + parameter(1) * (pixel - value);
#endif
    return value;
}
