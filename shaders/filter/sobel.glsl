vec4 filterPixel(ivec2 p) {
    vec4 topLeft = source(p + ivec2(-1, -1));
    vec4 topRight = source(p + ivec2(1, -1));
    vec4 bottomLeft = source(p + ivec2(-1, 1));
    vec4 bottomRight = source(p + ivec2(1, 1));
    precise vec4 gx = (topRight - topLeft) + (bottomRight - bottomLeft) +
                      2.0 * (source(p + ivec2(1, 0)) - source(p + ivec2(-1, 0)));
    precise vec4 gy = (bottomLeft + bottomRight + 2.0 * source(p + ivec2(0, 1))) -
                      (topLeft + topRight + 2.0 * source(p + ivec2(0, -1)));
    return sqrt(gx * gx + gy * gy);
}
