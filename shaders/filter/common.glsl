// What a filter's GLSL may use. The filter defines
//     vec4 filterPixel(ivec2 p)
// and main.glsl runs it as a fragment or a compute pass. Samples are in their own units, and
// channel i is component i. main.glsl rounds, clamps and passes alpha through.
// A filter that reads only its own pixel may share a pass with others, and with itself, so its file
// defines nothing else.
//
// Defined by the host: CHANNELS and COLOR_CHANNELS of the step's input texture, FIRST_CHANNEL
// (not 0 only past the fourth channel of a hyperstack), FULL_SCALE (255.0, 65535.0 or 1.0) and
// INTEGER_SAMPLES (0 or 1).

// The previous pass's unrounded output, or the step's input. Borders reflect.
vec4 source(ivec2 p);

// The step's input, in every pass. p is inside the image.
vec4 original(ivec2 p);

// Entry i of the pass's parameters.
float parameter(int i);
