// Each run is one side of a block. Integers are summed exactly.

void alongRun(ivec2 first, ivec2 count) {
    dvec4 total = dvec4(0.0);
    for (int x = 0; x < count.x; ++x) {
        total += dvec4(sourceInside(first + ivec2(x, 0)));
    }
    vec4 kept = INTEGER_SAMPLES ? uintBitsToFloat(uvec4(total)) : vec4(total);
    for (int x = 0; x < count.x; ++x) {
        emit(first + ivec2(x, 0), kept);
    }
}

// The guess is the rounded mean or one less, and the remainder says which.
vec4 blockMean(dvec4 total, float pixels) {
    if (!INTEGER_SAMPLES) {
        return quotient(vec4(total), vec4(pixels));
    }
    vec4 guess = floor(vec4(total) / pixels + 0.25);
    vec4 twiceRest = 2.0 * vec4(total - dvec4(guess) * dvec4(vec4(pixels)));
    vec4 odd = vec4(uvec4(guess) & 1u);
    return mix(guess, guess + 1.0, greaterThan(twiceRest + odd, vec4(pixels)));
}

void acrossRun(ivec2 first, ivec2 count) {
    dvec4 total = dvec4(0.0);
    for (int y = 0; y < count.y; ++y) {
        vec4 row = sourceInside(first + ivec2(0, y));
        total += INTEGER_SAMPLES ? dvec4(floatBitsToUint(row)) : dvec4(row);
    }
    int size = reach() + 1;
    int width = min(size, inputSize().x - first.x / size * size);
    vec4 mean = blockMean(total, float(width * count.y));
    for (int y = 0; y < count.y; ++y) {
        emit(first + ivec2(0, y), mean);
    }
}
