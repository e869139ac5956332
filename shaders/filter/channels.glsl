vec4 filterPixel(ivec2 p) { return picked(p); }
