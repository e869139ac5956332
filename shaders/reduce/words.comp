// The sum of a whole tile whose texels are read as single words, four to a fetch.
// The border beyond the tile is zero, so no edge needs a test.
layout(binding = 0) uniform usampler2D image;

// Every second sample of a word, in lanes that are twice as wide. A row of at most 256 words cannot
// overflow those of bytes.
const uint lanes = SAMPLE_BITS == 8 ? 0x00ff00ffu : 0xffffu;

uint sumOfLanes(uvec4 words) {
    words &= lanes;
    return words.x + words.y + words.z + words.w;
}

void main() {
    begin();
    vec2 texelSize = 1.0 / vec2(textureSize(image, 0));
    // The corner that four texels share.
    vec2 first = vec2(gl_WorkGroupID.xy * uvec2(JOB_WIDTH, JOB_HEIGHT) +
                      2u * gl_LocalInvocationID.xy + 1u);
    for (int y = 0; y < JOB_HEIGHT; y += 2 * GROUP_HEIGHT) {
        uvec2 row = uvec2(0u);
        for (int x = 0; x < JOB_WIDTH; x += 2 * GROUP_WIDTH) {
            uvec4 quad = textureGather(image, (first + vec2(x, y)) * texelSize);
            row += uvec2(sumOfLanes(quad), CHANNELS > 1 ? sumOfLanes(quad >> SAMPLE_BITS) : 0u);
        }
        add(SAMPLE_BITS == 8 ? uvec4(row & 0xffffu, row >> 16) : row.xyxy);
    }
    finish(0u);
}
