// Copies between the formats that frames are kept in and those that users' shaders declare.
layout(binding = 0) uniform FromSampler from;
layout(binding = 1) uniform sampler2D alphaFrom;
// Where the target's first texel lies in the whole picture, and that picture's size.
layout(location = 0) uniform ivec4 place;
layout(location = 1) uniform float scale;
layout(location = 0) out ToTexel result;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy) + place.xy;
#if RESAMPLE
    vec4 value = vec4(texture(from, (vec2(p) + 0.5) / vec2(place.zw))) * scale;
#else
    vec4 value = vec4(texelFetch(from, p, 0)) * scale;
#endif
#if OTHER_ALPHA
    value.a = texelFetch(alphaFrom, p, 0).a;
#endif
#if TO_INTEGERS
    value = roundEven(value);
#endif
    result = ToTexel(GREY_AND_ALPHA == 1 ? value.raaa : value);
}
