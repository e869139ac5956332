// ISF's ways to read an image. The `vv_` names are those of ISF 1.
#define vv_FragNormCoord isf_FragNormCoord
#define IMG_THIS_PIXEL(image) IMG_NORM_PIXEL(image, isf_FragNormCoord)
#define IMG_THIS_NORM_PIXEL(image) IMG_NORM_PIXEL(image, isf_FragNormCoord)

vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 place) { return txsUp_texture(image, place); }
vec4 IMG_PIXEL(sampler2D image, vec2 place) { return IMG_NORM_PIXEL(image, place / IMG_SIZE(image)); }
