// What a user's shader sees: RGBA from 0 to 1, whatever the image holds. See docs/shaders.md.
vec4 shade(ivec2 p);

ivec2 frameSize() { return inputSize(); }

vec4 pixel(ivec2 p) {
    vec4 samples = source(p) / FULL_SCALE;
    float alpha = COLOR_CHANNELS < CHANNELS || CHANNELS == 4 ? samples[CHANNELS - 1] : 1.0;
    return vec4(COLOR_CHANNELS == 1 ? samples.rrr : samples.rgb, alpha);
}

vec4 filterPixel(ivec2 p) { return shade(p) * FULL_SCALE; }
