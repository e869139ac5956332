// What only the fragment stage of those dialects may use.
vec4 txsUp_texture(sampler2D s, vec2 p, float bias) { return texture(s, txsTurned(p), bias); }

#if TxsShadertoy
// Shadertoy shows no alpha, so its shaders leave anything there.
uniform sampler2D txsFrame;
vec4 txsWithAlpha(vec4 color) {
#if TxsKeepsAlpha
    color.a = texelFetch(txsFrame, ivec2(gl_FragCoord.xy), 0).a;
#elif !TxsDataChannels
    color.a = 1.0;
#endif
    return color;
}
#elif TxsIsf
in vec2 isf_FragNormCoord;
#define isf_FragCoord floor(txsFragCoord.xy)
#endif
