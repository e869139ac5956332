// Parameters: the radius, the amount of an unsharp mask, and the weights from the centre outwards.

vec4 blurred(ivec2 p, ivec2 axis) {
    precise vec4 value = parameter(2) * source(p);
    for (int k = 1; k <= reach(); ++k) {
        value += parameter(2 + k) * (source(p - k * axis) + source(p + k * axis));
    }
    return value;
}

vec4 alongPixel(ivec2 p) { return blurred(p, ivec2(1, 0)); }

vec4 acrossPixel(ivec2 p) { return blurred(p, ivec2(0, 1)); }

vec4 sharpenPixel(ivec2 p) {
    vec4 pixel = original(p);
    precise vec4 sharp = pixel + parameter(1) * (pixel - acrossPixel(p));
    return sharp;
}
