// What a filter's GLSL may use. The filter defines
//     vec4 filterPixel(ivec2 p)
// and main.glsl runs it as a fragment or a compute pass. Samples are in their own units, and
// channel i is component i. main.glsl rounds and clamps to the output's type, and passes alpha
// through if the plan keeps it.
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

ivec2 inputSize();

// The plan's further inputs at the pixel in hand, in their own units, with grey in every component.
// A filter that has them has one pass.
vec4 secondInput(ivec2 p);
vec4 thirdInput(ivec2 p);

// By the bits, since GLSL lets a driver assume that no value is NaN.
bvec4 isNaN(vec4 samples) {
    return greaterThan(floatBitsToUint(samples) & 0x7FFFFFFFu, uvec4(0x7F800000u));
}

// Entry i of the pass's parameters.
float parameter(int i);
