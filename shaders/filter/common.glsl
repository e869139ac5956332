// What a filter's file may use. The same text runs as a fragment pass, as a compute pass and,
// compiled as C++, as a CUDA kernel. A pass (ShaderPass) names one function of its file, whose
// ending says how it is run. Each starts a line, and a file may have several, and helpers.
//
//   vec4 NAMEPoint(vec4 samples, ivec2 p)     The result from the samples at p. It reads no other
//                                             pixel, and so it joins the pass before it.
//   vec4 NAMEPixel(ivec2 p)                   The result at p.
//   void NAMERun(ivec2 first, ivec2 count)    Calls `emit` for each pixel of a block of
//                                             ShaderPass::run. Blocks count from (0, 0), and only
//                                             the edge of the pass's result cuts them.
//   void NAMECount(vec4 samples, ivec2 p)     Adds each pixel of the whole input to the table.
//   void NAMETable(int index)                 Works on the table, ShaderPass::invocations times.
//
// Samples are in their own units, and channel i is component i. A result is rounded half to even
// and clamped to its type, and alpha passes through if the plan keeps it.
//
// These are constants on GL and variables on CUDA. So test them with `if`, never with `#if`, and
// size no array by them:
//
//   CHANNELS, COLOR_CHANNELS    Of the step's input, up to 4 at a time
//   FIRST_CHANNEL               Not 0 only past the fourth channel of a hyperstack
//   FULL_SCALE                  255.0, 65535.0 or 1.0
//   INTEGER_SAMPLES             A bool
//   OUTPUT_CHANNELS, OUTPUT_SCALE    Likewise of the step's output
//   constant(i)                 Entry i of ShaderPass::constants. i is a literal.
//
// The language is GLSL with scalars, vectors (of doubles too), arrays, `precise`, `out`, `inout` and
// the functions that cuda/kernels/glsl.hpp lists. It has no matrices, no array constructors, no
// arrays as results, no assignment to several components by name, and no global but a `const`
// scalar. Convert between kinds of vector by name, as in `vec2(p) + 0.5`. llvmpipe ends an
// invocation after 65,535 turns of all its loops together.

#if 0 // filter/main.glsl and cuda/kernels/dialect.hpp define these.

// The result of the pass before or, in the first that makes pixels, the step's input. Borders
// reflect.
vec4 source(ivec2 p);
// The same, and faster, where p is inside.
vec4 sourceInside(ivec2 p);
// The step's input, in every pass. p is inside.
vec4 original(ivec2 p);
// The result of pass ShaderPass::reads[i]. i is a literal, and p is inside.
vec4 earlier(int i, ivec2 p);
// The channels of the step's input that ShaderPass::picks names. p is inside.
vec4 picked(ivec2 p);

// In the last pass: the plan's further inputs at the pixel in hand, in their own units, with grey
// in every component.
vec4 secondInput(ivec2 p);
vec4 thirdInput(ivec2 p);

ivec2 inputSize();
// Of this pass's result.
ivec2 resultSize();
// The place inside the input that p reflects to.
ivec2 reflected(ivec2 p);

// Entry i of ShaderPass::parameters.
float parameter(int i);
// FilterPlan::reach.
int reach();

// Writes one pixel of a run. Each call is a copy of all the steps that have joined the pass.
void emit(ivec2 p, vec4 value);

// The plan's FilterPlan::tableWords, which start as zeros, and which all its channels share.
uint table(int i);
// In a Table, for words that no other call touches.
void setTable(int i, uint value);
// In a Count or a Table. They are atomic.
void tableAdd(int i, uint amount);
void tableRaise(int i, uint least);

#endif

// By the bits, since GLSL lets a driver assume that no value is NaN or infinite.
bvec4 isNaN(vec4 samples) {
    return greaterThan(floatBitsToUint(samples) & 0x7FFFFFFFu, uvec4(0x7F800000u));
}

bvec4 isFinite(vec4 samples) {
    return lessThan(floatBitsToUint(samples) & 0x7FFFFFFFu, uvec4(0x7F800000u));
}

// a / b, rounded as the CPU rounds it. GLSL's own division may be out by 2.5 in the last place.
vec4 quotient(vec4 a, vec4 b) {
    precise vec4 rough = a / b;
#ifdef __cplusplus
    return rough;
#else
    precise vec4 refined = rough + vec4(dvec4(a) - dvec4(rough) * dvec4(b)) / b;
    return mix(rough, refined, bvec4(uvec4(isFinite(refined)) & uvec4(notEqual(rough, vec4(0.0)))));
#endif
}
