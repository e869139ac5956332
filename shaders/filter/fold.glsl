// The least of a window or, with parameter(0), the greatest. With constant(0), its sum. NaN wins.

vec4 fold(vec4 a, vec4 b) {
    precise vec4 sum = a + b;
    if (constant(0) == 1) {
        return sum;
    }
    vec4 extreme = parameter(0) == 0.0 ? min(a, b) : max(a, b);
    return INTEGER_SAMPLES ? extreme : mix(mix(extreme, a, isNaN(a)), b, isNaN(b));
}

// A line runs along the rows, or with constant(1) across them. Its further parameters are its
// radius, and the divisor of a sum.
ivec2 foldAxis() { return ivec2(1 - constant(1), constant(1)); }

vec4 finished(vec4 value) {
    return constant(0) == 1 && constant(1) == 1 ? quotient(value, vec4(parameter(2))) : value;
}

vec4 linePixel(ivec2 p) {
    vec4 value = source(p);
    for (int k = 1; k <= int(parameter(1)); ++k) {
        value = fold(value, fold(source(p - k * foldAxis()), source(p + k * foldAxis())));
    }
    return finished(value);
}

// A longer line takes two passes, whose cost does not depend on it. A run is as long as the line,
// so each of its windows holds the run's middle pixel. This pass folds each window up to there.
void behindRun(ivec2 first, ivec2 count) {
    int radius = int(parameter(1));
    vec4 value = vec4(0.0);
    for (int k = 2 * radius; k >= 0; --k) {
        vec4 next = source(first + (k - radius) * foldAxis());
        value = k == 2 * radius ? next : fold(value, next);
        if (k < count.x * count.y) {
            emit(first + k * foldAxis(), value);
        }
    }
}

// This one adds the rest. It reads what the pass before it read.
void aheadRun(ivec2 first, ivec2 count) {
    int radius = int(parameter(1));
    vec4 value = vec4(0.0);
    for (int k = 0; k < count.x * count.y; ++k) {
        ivec2 p = first + k * foldAxis();
        ivec2 end = reflected(p + radius * foldAxis());
        vec4 next = constant(1) == 0 ? original(end) : earlier(0, end);
        value = k <= 1 ? next : fold(value, next);
        vec4 behind = sourceInside(p);
        emit(p, finished(k == 0 ? behind : fold(behind, value)));
    }
}

// The disk's four tips, and the squares that cover the rest of it. The further parameters are their
// count, and each one's centre.
vec4 diskPixel(ivec2 p) {
    ivec2 along = ivec2(reach(), 0);
    ivec2 across = ivec2(0, reach());
    vec4 value = fold(fold(original(reflected(p - along)), original(reflected(p + along))),
                      fold(original(reflected(p - across)), original(reflected(p + across))));
    for (int i = 0; i < int(parameter(1)); ++i) {
        ivec2 center = ivec2(int(parameter(2 + 2 * i)), int(parameter(3 + 2 * i)));
        value = fold(value, source(p + center));
    }
    return value;
}
