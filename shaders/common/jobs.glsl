// Each work group visits one rectangle of a tile, inside or OUTSIDE a mask if MASKED.
// See gl/jobs.hpp.
struct Job {
    ivec4 area;
    ivec2 maskOffset;
    uint slot;
};

layout(std430, binding = 1) restrict readonly buffer Jobs { Job jobs[]; };
layout(binding = 1) uniform usampler2D mask;

// The kernel defines it.
void visit(ivec2 p);

// Returns the job's slot.
uint runJob() {
    Job job = jobs[groupIndex()];
    ivec2 first = job.area.xy + ivec2(gl_LocalInvocationID.xy);
    ivec2 end = job.area.xy + job.area.zw;
    for (int y = first.y; y < end.y; y += GROUP_HEIGHT) {
#if MASKED
        // A job starts at the first bit of a texel of the mask.
        for (int left = job.area.x; left < end.x; left += 32) {
            ivec2 bit = ivec2(left, y) + job.maskOffset;
            uint bits = texelFetch(mask, ivec2(bit.x >> 5, bit.y), 0).r;
            bits = (OUTSIDE == 1 ? ~bits : bits) & ~0u >> max(0, left + 32 - end.x);
            bits >>= gl_LocalInvocationID.x;
            for (int x = left + int(gl_LocalInvocationID.x); bits != 0u; x += GROUP_WIDTH) {
                if ((bits & 1u) != 0u) {
                    visit(ivec2(x, y));
                }
                bits = GROUP_WIDTH < 32 ? bits >> (GROUP_WIDTH & 31) : 0u;
            }
        }
#else
        for (int x = first.x; x < end.x; x += GROUP_WIDTH) {
            visit(ivec2(x, y));
        }
#endif
    }
    return job.slot;
}
