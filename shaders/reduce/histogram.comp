// Counts in shared memory first, so that the global bins see one addition from each group.
layout(binding = 0) uniform TexelSampler image;
layout(std430, binding = 0) restrict buffer Bins { uint bins[]; };
// The value at which the first bin starts, and the bins to a unit.
layout(location = 1) uniform vec2 range;

shared uint groupBins[CHANNELS * BINS];

void visit(ivec2 p) {
    vec4 texel = vec4(texelFetch(image, p, 0));
    for (int c = 0; c < CHANNELS; ++c) {
        if (!isNaN(texel[c])) {
            int bin = int(clamp((texel[c] - range.x) * range.y, 0.0, float(BINS - 1)));
            atomicAdd(groupBins[c * BINS + clamp(bin, 0, BINS - 1)], 1u);
        }
    }
}

void main() {
    for (uint i = gl_LocalInvocationIndex; i < uint(CHANNELS * BINS); i += groupSize) {
        groupBins[i] = 0u;
    }
    barrier();
    uint firstChannel = runJob();
    barrier();
    for (uint i = gl_LocalInvocationIndex; i < uint(CHANNELS * BINS); i += groupSize) {
        if (groupBins[i] != 0u) {
            atomicAdd(bins[firstChannel * uint(BINS) + i], groupBins[i]);
        }
    }
}
