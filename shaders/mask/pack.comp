// Keeps one bit for each texel: whether any colour channel is not zero. An invocation takes 32
// texels of two rows, four to a fetch.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform TexelSampler image;
layout(binding = 0) restrict writeonly uniform uimage2D target;

#if INTEGER_SAMPLES
#define magnitudes(samples) (samples)
#else
// By the bits, so that NaN and subnormals count on every driver.
#define magnitudes(samples) (floatBitsToUint(samples) & 0x7fffffffu)
#endif

void main() {
    ivec2 word = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, 2);
    vec2 texelSize = 1.0 / vec2(textureSize(image, 0));
    uvec2 bits = uvec2(0u);
    for (int x = 0; x < 32; x += 2) {
        // The corner that four texels share.
        vec2 at = vec2(32 * word.x + x + 1, word.y + 1) * texelSize;
        uvec4 quad = magnitudes(textureGather(image, at, 0));
#if COLOR_CHANNELS > 1
        quad |= magnitudes(textureGather(image, at, 1)) | magnitudes(textureGather(image, at, 2));
#endif
        quad = min(quad, 1u);
        bits |= (quad.wx | quad.zy << 1) << x;
    }
    // A store beyond the target does nothing.
    imageStore(target, word, uvec4(bits.x));
    imageStore(target, word + ivec2(0, 1), uvec4(bits.y));
}
