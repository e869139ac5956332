// The reduction that most tutorials teach, kept as a yardstick for `reduce`: one pixel for each
// invocation, then a tree in shared memory.

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform usampler2D image;
layout(std430, binding = 0) writeonly buffer Sums { uvec4 groupSums[]; };

shared uvec4 sums[256];

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    uint own = gl_LocalInvocationIndex;
    sums[own] = all(lessThan(p, textureSize(image, 0))) ? texelFetch(image, p, 0) : uvec4(0);
    barrier();
    for (uint stride = 128u; stride > 0u; stride /= 2u) {
        if (own < stride) {
            sums[own] += sums[own + stride];
        }
        barrier();
    }
    if (own == 0u) {
        groupSums[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] = sums[0];
    }
}
