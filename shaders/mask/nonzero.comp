// Makes a mask of the pixels of which any colour channel is not zero.
layout(binding = 0) uniform TexelSampler image;
layout(binding = 0, r8ui) restrict writeonly uniform uimage2D target;

void visit(ivec2 p) {
#if INTEGER_SAMPLES
    uvec4 bits = texelFetch(image, p, 0);
#else
    // By the bits, so that NaN and subnormals count on every driver.
    uvec4 bits = floatBitsToUint(texelFetch(image, p, 0)) & 0x7fffffffu;
#endif
    uint colors = COLOR_CHANNELS == 1 ? bits.r : bits.r | bits.g | bits.b;
    imageStore(target, p, uvec4(colors != 0u ? 255u : 0u));
}

void main() { runJob(); }
