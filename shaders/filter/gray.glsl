vec4 filterPixel(ivec2 p) {
    vec4 pixel = source(p);
#if COLOR_CHANNELS < 3
    return pixel;
#elif INTEGER_SAMPLES
    // Whole numbers, rounded half to even: a GPU's float division is approximate.
    uvec3 weighted = uvec3(pixel.rgb) * uvec3(299u, 587u, 114u);
    uint sum = weighted.r + weighted.g + weighted.b;
    uint luma = (sum + 499u + (sum / 1000u & 1u)) / 1000u;
    return vec4(float(luma), pixel.aaa);
#else
    precise float luma = (299.0 * pixel.r + 587.0 * pixel.g + 114.0 * pixel.b) / 1000.0;
    return vec4(luma, pixel.aaa);
#endif
}
