// Each work group merges the partial results of one record.
struct Range {
    uint first;
    uint count;
    uint step;
};

layout(std430, binding = 1) restrict readonly buffer Ranges { Range ranges[]; };
layout(std430, binding = 2) restrict writeonly buffer Records { Moments records[]; };

void main() {
    Range range = ranges[groupIndex()];
    Moments own = Moments(0.0, 0.0, 0.0, 0.0, 0.0);
    for (uint i = gl_LocalInvocationIndex; i < range.count; i += groupSize) {
        own = merged(own, partials[range.first + i * range.step]);
    }
    own = mergedAcrossGroup(own);
    if (gl_LocalInvocationIndex == 0u) {
        records[groupIndex()] = own;
    }
}
