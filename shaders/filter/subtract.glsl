vec4 filterPixel(ivec2 p) {
    precise vec4 difference = source(p) - secondInput(p);
#if INTEGER_SAMPLES
    difference = mix(difference, vec4(0.0), isNaN(difference));
#endif
    return difference;
}
