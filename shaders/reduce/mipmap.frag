// Level 0 of a mipmap: a block of the image as floats, padded with zeros. Filtering would smear
// NaN and infinity, so they become zeros here and are counted: NaN, +inf and -inf for each channel.
layout(binding = 0) uniform TexelSampler image;
// The block: origin and size.
layout(location = 0) uniform ivec4 area;

layout(location = 0) out vec4 value;

#if !INTEGER_SAMPLES
layout(location = 1) uniform int firstChannel;
layout(std430, binding = 0) restrict buffer Exceptions { uint exceptions[]; };
// Rounding errors follow the size of the samples, which the sum of signed ones does not show.
layout(location = 1) out vec4 magnitude;
#endif

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    vec4 texel = all(lessThan(p, area.zw)) ? vec4(texelFetch(image, area.xy + p, 0)) : vec4(0.0);
#if !INTEGER_SAMPLES
    for (int c = 0; c < CHANNELS; ++c) {
        if (!isFinite(texel[c])) {
            int kind = isNaN(texel[c]) ? 0 : floatBitsToInt(texel[c]) > 0 ? 1 : 2;
            if (!gl_HelperInvocation) {
                atomicAdd(exceptions[3 * (firstChannel + c) + kind], 1u);
            }
            texel[c] = 0.0;
        }
    }
    magnitude = abs(texel);
#endif
    value = texel;
}
