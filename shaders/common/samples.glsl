// The types that hold an image's samples, from SAMPLE_BITS: 8 and 16 are integers, 32 is float.
#if SAMPLE_BITS == 32
#define INTEGER_SAMPLES 0
#define FULL_SCALE 1.0
#define Texel vec4
#define TexelSampler sampler2D
#define TexelImage image2D
#else
#define INTEGER_SAMPLES 1
#define FULL_SCALE float((1 << SAMPLE_BITS) - 1)
#define Texel uvec4
#define TexelSampler usampler2D
#define TexelImage uimage2D
#endif

// By the bits, since GLSL lets a driver assume that no value is NaN or infinite.
bool isNaN(float value) { return (floatBitsToUint(value) & 0x7fffffffu) > 0x7f800000u; }
bool isFinite(float value) { return (floatBitsToUint(value) & 0x7fffffffu) < 0x7f800000u; }

// A plain conversion may flush a subnormal float to zero.
double widen(float value) {
    uint bits = floatBitsToUint(value);
    double subnormal = double(bits & 0x7fffffu) * 1.401298464324817e-45lf;
    return (bits & 0x7f800000u) != 0u ? double(value) : bits >= 0x80000000u ? -subnormal : subnormal;
}
