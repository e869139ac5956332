// The smallest useful shader: each pixel depends on itself alone.
#pragma reach 0

uniform vec3 tint = vec3(1.0, 0.85, 0.6); // 0..2 Multiplies red, green and blue
uniform float strength = 1.0;             // 0..1 How much of the tint to apply

vec4 shade(ivec2 p) {
    vec4 color = pixel(p);
    return vec4(mix(color.rgb, color.rgb * tint, strength), color.a);
}
