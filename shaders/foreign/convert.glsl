// Between a texel of the caller's texture and the samples that the other passes use.
// KIND is 0 for float, 1 for normalised, 2 for unsigned and 3 for signed integers.
#if KIND == 2
#define Foreign uvec4
#define ForeignSampler usampler2D
#define ForeignImage uimage2D
#elif KIND == 3
#define Foreign ivec4
#define ForeignSampler isampler2D
#define ForeignImage iimage2D
#else
#define Foreign vec4
#define ForeignSampler sampler2D
#define ForeignImage image2D
#endif

Texel reordered(Texel texel) { return SWAP_RED_AND_BLUE == 1 ? texel.zyxw : texel; }

Texel fromForeign(Foreign texel) {
#if KIND == 1
    texel = roundEven(texel * FULL_SCALE);
#endif
    return reordered(Texel(texel));
}

Foreign toForeign(Texel texel) {
#if KIND == 1
    return vec4(reordered(texel)) / FULL_SCALE;
#elif KIND == 2 && !INTEGER_SAMPLES
    return uvec4(clamp(roundEven(reordered(texel)), 0.0, 4294967040.0));
#elif KIND == 3
    return ivec4(clamp(roundEven(reordered(texel)), -2147483648.0, 2147483520.0));
#else
    return reordered(texel);
#endif
}
