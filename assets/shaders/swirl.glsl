// Reads far from its own pixel, so it promises no reach.
uniform float turns = 0.4; // -2..2 How far the centre is turned
uniform float size = 0.8;  // 0.1..1.5 The radius, as a share of half the shorter side

vec4 shade(ivec2 p) {
    vec2 centre = vec2(frameSize() - 1) / 2.0;
    vec2 offset = vec2(p) - centre;
    float inside = max(0.0, 1.0 - length(offset) / max(size * min(centre.x, centre.y), 1.0));
    float angle = radians(360.0) * turns * inside * inside;
    return pixelAt(centre + 0.5 + mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * offset);
}
