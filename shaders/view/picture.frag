// Shows one tile of an image.
// Defined by the host: INTEGER, MAPPED, ALPHA, PREMULTIPLIED, SRGB and GRID as 0 or 1, and TAPS
// along each axis.

#if INTEGER
layout(binding = 0) uniform usampler2D tile;
#else
layout(binding = 0) uniform sampler2D tile;
#endif
layout(binding = 1) uniform sampler2D colorMap;

// The texel under the target's origin, in two parts, since one float is too coarse at high zoom.
layout(location = 0) uniform ivec2 wholeTexel;
layout(location = 1) uniform vec2 partTexel;
layout(location = 2) uniform float texelsPerPixel;
layout(location = 3) uniform ivec2 lastTexel;
layout(location = 4) uniform vec4 black;
layout(location = 5) uniform vec4 gain;
// The channel that is mapped, and the one that is alpha.
layout(location = 6) uniform ivec2 channels;
// 1 for each of the tile's channels that is shown.
layout(location = 7) uniform vec4 used;
// The colour that each adds, unless one is mapped.
layout(location = 8) uniform mat4x3 colors;

layout(location = 0) out vec4 color;

void main() {
    vec2 centre = partTexel + vec2(gl_FragCoord.x, -gl_FragCoord.y) * texelsPerPixel;
    vec4 total = vec4(0.0);
    bool missing = false;
    for (int row = 0; row < TAPS; ++row) {
        for (int column = 0; column < TAPS; ++column) {
            // A sheared grid, so that no two taps share a row or a column.
            vec2 offset = (vec2(column * TAPS + row, row * TAPS + TAPS - 1 - column) + 0.5) /
                              float(TAPS * TAPS) - 0.5;
            ivec2 texel = wholeTexel + ivec2(floor(centre + offset * texelsPerPixel));
            vec4 stored = vec4(texelFetch(tile, clamp(texel, ivec2(0), lastTexel), 0));
#if INTEGER
            total += stored;
#else
            // By the bits, since GLSL lets a driver assume that no value is NaN.
            bvec4 unknown = greaterThan(floatBitsToUint(stored) & 0x7fffffffu, uvec4(0x7f800000u));
            missing = missing || dot(vec4(unknown), used) > 0.0;
            total += mix(clamp((stored - black) * gain, 0.0, 1.0), vec4(0.0), unknown);
#endif
        }
    }
    vec4 level = total / float(TAPS * TAPS);
#if INTEGER
    level = clamp((level - black) * gain, 0.0, 1.0);
#endif

    ivec2 pixel = ivec2(gl_FragCoord.xy);
#if ALPHA
    float opacity = level[channels.y];
    float square = ((pixel.x ^ pixel.y) & 8) == 0 ? 0.40 : 0.58;
#endif
#if PREMULTIPLIED
    // The squares shine through in linear light, so a glow with no alpha is seen too.
    level = min(level + (1.0 - opacity) * (SRGB == 1 ? pow(square, 2.2) : square), 1.0);
#endif
#if SRGB
    level = mix(1.055 * pow(level, vec4(1.0 / 2.4)) - 0.055, 12.92 * level,
                lessThanEqual(level, vec4(0.0031308)));
#endif

#if MAPPED
    vec3 shown = texelFetch(colorMap, ivec2(level[channels.x] * 255.0 + 0.5, 0), 0).rgb;
#else
    vec3 shown = colors * level;
#endif
#if ALPHA && !PREMULTIPLIED
    shown = mix(vec3(square), shown, opacity);
#endif
    if (missing) {
        shown = ((pixel.x + pixel.y) & 4) == 0 ? vec3(1.0, 0.0, 1.0) : vec3(0.6, 0.0, 0.6);
    }
#if GRID
    vec2 within = fract(centre);
    if (min(within.x, within.y) < texelsPerPixel) {
        shown = mix(shown, vec3(dot(shown, vec3(0.33)) < 0.25 ? 1.0 : 0.0), 0.18);
    }
#endif
    color = vec4(shown, 1.0);
}
