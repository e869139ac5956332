// A long dispatch is cut into bands of work groups, and the shader sees it whole.
uniform uvec3 txsFirstGroup;
uniform uvec3 txsNumWorkGroups;
#define txsWorkGroupID (gl_WorkGroupID + txsFirstGroup)
#define txsGlobalInvocationID (gl_GlobalInvocationID + txsFirstGroup * gl_WorkGroupSize)

#if TxsPadded
// The one image that it loads is RGB, whose fourth channel is padding.
#define imageLoad(image, place) vec4(imageLoad(image, place).rgb, 1.0)
#endif
