// A box blur whose work group loads its tile, with the margins, into shared memory once.
#version 430

#define TILE 16
#define MOST 8

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 0) uniform sampler2D frame;
layout(rgba8, binding = 1) writeonly uniform image2D result;

uniform int radius = 3; // 0..8 Of the square window

shared vec4 tile[TILE + 2 * MOST][TILE + 2 * MOST];

void main() {
    int r = clamp(radius, 0, MOST);
    int side = TILE + 2 * r;
    ivec2 last = textureSize(frame, 0) - 1;
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * TILE - r;
    for (int i = int(gl_LocalInvocationIndex); i < side * side; i += TILE * TILE) {
        ivec2 at = ivec2(i % side, i / side);
        ivec2 reflected = last - abs(last - abs(corner + at));
        tile[at.y][at.x] = texelFetch(frame, clamp(reflected, ivec2(0), last), 0);
    }
    barrier();

    ivec2 own = ivec2(gl_LocalInvocationID.xy);
    vec4 sum = vec4(0.0);
    for (int y = 0; y <= 2 * r; ++y) {
        for (int x = 0; x <= 2 * r; ++x) {
            sum += tile[own.y + y][own.x + x];
        }
    }
    imageStore(result, ivec2(gl_GlobalInvocationID.xy), sum / float((2 * r + 1) * (2 * r + 1)));
}
