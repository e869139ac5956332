// The sum of a whole tile whose texels are read as single words, four to a fetch.
// The border beyond the tile is zero, so no edge needs a test.
layout(binding = 0) uniform usampler2D image;

void addWord(uint word) {
    const uvec4 shifts = uvec4(0, 1, 2, 3) * uint(SAMPLE_BITS) % 32u;
    add((uvec4(word) >> shifts) & uint((1 << SAMPLE_BITS) - 1));
}

void main() {
    begin();
    vec2 texelSize = 1.0 / vec2(textureSize(image, 0));
    // The corner that four texels share.
    vec2 first = vec2(gl_WorkGroupID.xy * uvec2(JOB_WIDTH, JOB_HEIGHT) +
                      2u * gl_LocalInvocationID.xy + 1u);
    for (int y = 0; y < JOB_HEIGHT; y += 2 * GROUP_HEIGHT) {
        for (int x = 0; x < JOB_WIDTH; x += 2 * GROUP_WIDTH) {
            uvec4 quad = textureGather(image, (first + vec2(x, y)) * texelSize);
            addWord(quad.x);
            addWord(quad.y);
            addWord(quad.z);
            addWord(quad.w);
        }
    }
    finish(0u);
}
