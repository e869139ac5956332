// Every fragment adds its own samples to the global counters. Zeros cost nothing.
layout(binding = 0) uniform usampler2D image;
layout(location = 0) uniform uint firstChannel;

void main() {
    uvec4 texel = texelFetch(image, ivec2(gl_FragCoord.xy), 0);
    for (int c = 0; c < CHANNELS; ++c) {
        if (texel[c] != 0u && !gl_HelperInvocation) {
            addToCounter(2u * (firstChannel + uint(c)), texel[c], 0u);
        }
    }
}
