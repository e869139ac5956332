// Exact running sums of integers: along the rows, and then with constant(0) across them. What
// enters a sum leaves it again, so a pixel that no result needs may hold anything.

uvec4 boxTap(ivec2 p) {
    return constant(0) == 0 ? uvec4(source(p)) : floatBitsToUint(source(p));
}

// The guess is the rounded mean or one less, and the remainder says which. No mean is a tie.
vec4 boxMean(uvec4 total, int count) {
    vec4 guess = floor(vec4(total) * (1.0 / float(count)) + 0.25);
    ivec4 rest = ivec4(total - uvec4(guess) * uint(count));
    return mix(guess, guess + 1.0, greaterThan(rest, ivec4(count / 2)));
}

void boxRun(ivec2 first, ivec2 count) {
    ivec2 axis = ivec2(1 - constant(0), constant(0));
    int side = 2 * reach() + 1;
    uvec4 total = uvec4(0u);
    for (int k = -reach(); k < reach(); ++k) {
        total += boxTap(first + k * axis);
    }
    for (int k = 0; k < count.x * count.y; ++k) {
        ivec2 p = first + k * axis;
        total += boxTap(p + reach() * axis);
        emit(p, constant(0) == 0 ? uintBitsToFloat(total) : boxMean(total, side * side));
        total -= boxTap(p - reach() * axis);
    }
}
