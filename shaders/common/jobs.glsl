// Each work group visits one rectangle of a tile, under a mask if MASKED. See gl/jobs.hpp.
struct Job {
    ivec4 area;
    ivec2 maskOffset;
    uint slot;
};

layout(std430, binding = 1) restrict readonly buffer Jobs { Job jobs[]; };
layout(binding = 1) uniform sampler2D mask;

// The kernel defines it.
void visit(ivec2 p);

bool wanted(ivec2 maskTexel) {
#if !MASKED
    return true;
#elif defined(OUTSIDE)
    return texelFetch(mask, maskTexel, 0).r == 0.0;
#else
    return texelFetch(mask, maskTexel, 0).r != 0.0;
#endif
}

// Returns the job's slot.
uint runJob() {
    Job job = jobs[groupIndex()];
    ivec2 first = job.area.xy + ivec2(gl_LocalInvocationID.xy);
    ivec2 end = job.area.xy + job.area.zw;
    for (int y = first.y; y < end.y; y += GROUP_HEIGHT) {
        for (int x = first.x; x < end.x; x += GROUP_WIDTH) {
            if (wanted(ivec2(x, y) + job.maskOffset)) {
                visit(ivec2(x, y));
            }
        }
    }
    return job.slot;
}
