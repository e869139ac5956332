// Work of a chosen length, against which the driver's timer queries are tested.
layout(location = 0) uniform uint rounds;

uint churn(uvec2 p) {
    uint state = p.x + 4096u * p.y;
    for (uint i = 0u; i < rounds; ++i) {
        state = (state ^ (state >> 15)) * 0x2c1b3c6du + i;
    }
    return state;
}

#ifdef DRAW
layout(location = 0) out uint result;

void main() { result = churn(uvec2(gl_FragCoord.xy)); }
#else
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly uniform uimage2D result;

void main() {
    imageStore(result, ivec2(gl_GlobalInvocationID.xy), uvec4(churn(gl_GlobalInvocationID.xy)));
}
#endif
