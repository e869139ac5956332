// If TESTED, keeps the pixels at which 0 <= a x + b y + c < d. The products may wrap, but the sum
// is known to fit in 32 bits, so the test is exact.
layout(location = 0) flat in ivec4 test;
layout(location = 0) out uint inside;

void main() {
#if TESTED
    uvec4 terms = uvec4(test);
    uvec2 p = uvec2(gl_FragCoord.xy);
    if (terms.x * p.x + terms.y * p.y + terms.z >= terms.w) {
        discard;
    }
#endif
    inside = 1u;
}
