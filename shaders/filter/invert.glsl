vec4 filterPixel(ivec2 p) {
    return FULL_SCALE - source(p);
}
