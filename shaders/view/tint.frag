// Tints the pixels of a mask. With EDGED as 1, those on its border are opaque. With MOVED as 1,
// the quad is only a box around the patch.
layout(binding = 0) uniform usampler2D masks;
layout(location = 1) uniform float texelsPerPixel;

in vec3 projected;
flat in vec4 patchTexels;
flat in vec4 regionTexels;
flat in vec4 tint;

layout(location = 0) out vec4 color;

float inside(vec2 at) {
    ivec2 bit = ivec2(clamp(at, patchTexels.xy, patchTexels.zw - 0.5));
    return float(texelFetch(masks, ivec2(bit.x >> 5, bit.y), 0).r >> (bit.x & 31) & 1u);
}

void main() {
#if MOVED
    vec2 texel = projected.xy / projected.z;
    if (any(lessThan(texel, patchTexels.xy)) || any(greaterThanEqual(texel, patchTexels.zw))) {
        discard;
    }
#else
    vec2 texel = projected.xy;
#endif
    float alpha = tint.a;
#if EDGED
    vec2 reach = vec2(texelsPerPixel, 0.0);
    // A patch's side is the region's border only where no other tile carries it on.
    bool onBox = any(lessThan(texel - reach.xx, regionTexels.xy)) ||
                 any(greaterThan(texel + reach.xx, regionTexels.zw));
    float around = inside(texel + reach) * inside(texel - reach) * inside(texel + reach.yx) *
                   inside(texel - reach.yx);
    alpha = onBox || around == 0.0 ? 1.0 : alpha;
#endif
    color = vec4(tint.rgb, alpha * inside(texel));
}
