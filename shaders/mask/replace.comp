// Copies a filtered image over the original, under the masks.
layout(binding = 0) uniform TexelSampler filtered;
layout(binding = 0, TARGET_FORMAT) restrict writeonly uniform TexelImage target;

void visit(ivec2 p) {
    Texel texel = texelFetch(filtered, p, 0);
#if FROM_GREY
    texel = ALPHA == 1 ? texel.xxxy : texel.xxxx;
#endif
    imageStore(target, p, texel);
}

void main() { runJob(); }
