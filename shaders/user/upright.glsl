// For the dialects whose y runs up. Rows are stored from the top and no copy turns them over, so
// each call that depends on the direction of y comes here. dialects/translation renames them.
uniform vec2 txsTargetSize;

#define txsFragCoord vec4(gl_FragCoord.x, txsTargetSize.y - gl_FragCoord.y, gl_FragCoord.zw)
#define txsDFdy(value) (-dFdy(value))
#define txsDFdyFine(value) (-dFdyFine(value))
#define txsDFdyCoarse(value) (-dFdyCoarse(value))

vec2 txsTurned(vec2 place) { return vec2(place.x, 1.0 - place.y); }

#define TXS_READS(Sampler, Value)                                                                  \
    vec2 txsMoved(Sampler s, vec2 p, ivec2 by, int level) {                                        \
        return txsTurned(p + vec2(by) / vec2(textureSize(s, level)));                              \
    }                                                                                              \
    Value txsUp_texture(Sampler s, vec2 p) { return texture(s, txsTurned(p)); }                    \
    Value txsUp_textureProj(Sampler s, vec3 p) { return txsUp_texture(s, p.xy / p.z); }            \
    Value txsUp_textureProj(Sampler s, vec4 p) { return txsUp_texture(s, p.xy / p.w); }            \
    Value txsUp_textureLod(Sampler s, vec2 p, float level) {                                       \
        return textureLod(s, txsTurned(p), level);                                                 \
    }                                                                                              \
    Value txsUp_textureGrad(Sampler s, vec2 p, vec2 dx, vec2 dy) {                                 \
        return textureGrad(s, txsTurned(p), dx * vec2(1, -1), dy * vec2(1, -1));                   \
    }                                                                                              \
    Value txsUp_textureOffset(Sampler s, vec2 p, ivec2 by) {                                       \
        return texture(s, txsMoved(s, p, by, 0));                                                  \
    }                                                                                              \
    Value txsUp_textureLodOffset(Sampler s, vec2 p, float level, ivec2 by) {                       \
        return textureLod(s, txsMoved(s, p, by, int(level)), level);                               \
    }                                                                                              \
    Value txsUp_texelFetch(Sampler s, ivec2 p, int level) {                                        \
        return texelFetch(s, ivec2(p.x, textureSize(s, level).y - 1 - p.y), level);                \
    }                                                                                              \
    Value txsUp_texelFetchOffset(Sampler s, ivec2 p, int level, ivec2 by) {                        \
        return txsUp_texelFetch(s, p + by, level);                                                 \
    }                                                                                              \
    Value txsUp_textureGatherOffset(Sampler s, vec2 p, ivec2 by, int channel) {                    \
        p = txsMoved(s, p, by, 0);                                                                 \
        return (channel == 0   ? textureGather(s, p, 0)                                            \
                : channel == 1 ? textureGather(s, p, 1)                                            \
                : channel == 2 ? textureGather(s, p, 2)                                            \
                               : textureGather(s, p, 3)).wzyx;                                     \
    }                                                                                              \
    Value txsUp_textureGatherOffset(Sampler s, vec2 p, ivec2 by) {                                 \
        return txsUp_textureGatherOffset(s, p, by, 0);                                             \
    }                                                                                              \
    Value txsUp_textureGather(Sampler s, vec2 p, int channel) {                                    \
        return txsUp_textureGatherOffset(s, p, ivec2(0), channel);                                 \
    }                                                                                              \
    Value txsUp_textureGather(Sampler s, vec2 p) { return txsUp_textureGather(s, p, 0); }

TXS_READS(sampler2D, vec4)
#if TxsIntegers
TXS_READS(usampler2D, uvec4)
TXS_READS(isampler2D, ivec4)
#endif
