vec4 filterPoint(vec4 pixel, ivec2 p) {
    if (COLOR_CHANNELS < 3) {
        return pixel;
    }
    if (INTEGER_SAMPLES) {
        // Whole numbers, rounded half to even: a GPU's float division is approximate.
        uvec3 weighted = uvec3(pixel.rgb) * uvec3(299u, 587u, 114u);
        uint sum = weighted.r + weighted.g + weighted.b;
        return vec4(float((sum + 499u + (sum / 1000u & 1u)) / 1000u), pixel.aaa);
    }
    precise float luma = (299.0 * pixel.r + 587.0 * pixel.g + 114.0 * pixel.b) / 1000.0;
    return vec4(luma, pixel.aaa);
}
