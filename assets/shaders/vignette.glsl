// Uses the pixel's position: darkens towards the corners.
#pragma reach 0

uniform float amount = 0.7; // 0..1 How dark the corners get
uniform float start = 0.4;  // 0..0.99 Where it begins, from the centre (0) to a corner (1)

vec4 shade(ivec2 p) {
    vec2 centre = vec2(frameSize()) / 2.0;
    float away = distance(vec2(p) + 0.5, centre) / length(centre);
    return pixel(p) * (1.0 - amount * smoothstep(start, 1.0, away));
}
