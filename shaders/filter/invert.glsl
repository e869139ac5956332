vec4 filterPoint(vec4 samples, ivec2 p) { return FULL_SCALE - samples; }
