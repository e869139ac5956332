// Statistics of each of many frames, packed in a buffer. A work group takes JOB_PIXELS of one.
layout(location = 1) uniform uvec3 layoutOfFrames;
#define firstFrame layoutOfFrames.x
#define framePixels layoutOfFrames.y
#define groupsInFrame layoutOfFrames.z

const uint samplesInWord = 32u / uint(SAMPLE_BITS);

#if INTEGER_SAMPLES
uint sampleOf(uint word, uint index) {
    return (word >> (index % samplesInWord * uint(SAMPLE_BITS))) & uint((1 << SAMPLE_BITS) - 1);
}
#else
float sampleOf(uint word, uint index) { return uintBitsToFloat(word); }
#endif

#if ALIGNED
// Frames start on a 16-byte boundary. A run is the fewest wide loads that hold whole pixels.
layout(std430, binding = 1) restrict readonly buffer Frames { uvec4 loads[]; };
const uint loadsInRun = CHANNELS == 3 ? 3u : 1u;
const uint runPixels = loadsInRun * 4u * samplesInWord / uint(CHANNELS);

void addRun(uint run) {
    uvec4 loaded[loadsInRun];
    for (uint i = 0u; i < loadsInRun; ++i) {
        loaded[i] = loads[run * loadsInRun + i];
    }
    for (uint pixel = 0u; pixel < runPixels; ++pixel) {
        Texel texel = Texel(0);
        for (uint c = 0u; c < uint(CHANNELS); ++c) {
            uint index = pixel * uint(CHANNELS) + c;
            uint word = index / samplesInWord;
            texel[c] = sampleOf(loaded[word / 4u][word % 4u], index);
        }
        add(texel);
    }
}
#else
layout(std430, binding = 1) restrict readonly buffer Frames { uint loads[]; };
const uint runPixels = 1u;

void addRun(uint pixel) {
    Texel texel = Texel(0);
    for (uint c = 0u; c < uint(CHANNELS); ++c) {
        uint index = pixel * uint(CHANNELS) + c;
        texel[c] = sampleOf(loads[index / samplesInWord], index);
    }
    add(texel);
}
#endif

void main() {
    begin();
    uint frame = groupIndex() / groupsInFrame;
    uint piece = groupIndex() - frame * groupsInFrame;
    uint frameStart = (firstFrame + frame) * framePixels;
    uint first = frameStart + piece * uint(JOB_PIXELS);
    uint end = min(first + uint(JOB_PIXELS), frameStart + framePixels) / runPixels;
    for (uint run = first / runPixels + gl_LocalInvocationIndex; run < end; run += groupSize) {
        addRun(run);
    }
    finish((INTEGER_SAMPLES == 1 ? frame : groupIndex()) * uint(CHANNELS));
}
