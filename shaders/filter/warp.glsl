// Parameters: two parts of each entry of the matrix that gives a pixel's place in the input, where
// the result and the input start in their frames, and each channel's value past the frame. The
// constant is the bits of a place's fraction.
// A float would put a place in a large frame out by many levels of u16.

double warpEntry(int i) { return double(parameter(2 * i)) + double(parameter(2 * i + 1)); }

double warpRow(int first, ivec2 p) {
    return warpEntry(first) * double(p.x) + warpEntry(first + 1) * double(p.y) + warpEntry(first + 2);
}

// The first pixel that is read, and the shares of the next.
ivec2 warpPlace(ivec2 p, out vec2 shares) {
    p += ivec2(parameter(18), parameter(19));
    dvec2 place = dvec2(warpRow(0, p), warpRow(3, p));
    bool seen = true;
    if (parameter(12) != 0.0 || parameter(14) != 0.0) {
        // Newton's steps, as some GPUs take half a minute to compile a division of doubles.
        double depth = warpRow(6, p);
        seen = abs(float(depth)) > 1e-30;
        double scale = double(1.0 / (seen ? float(depth) : 1.0));
        scale *= double(2.0) - depth * scale;
        place *= scale * (double(2.0) - depth * scale);
    }
    shares = vec2(0.0);
    if (!seen || max(abs(float(place.x)), abs(float(place.y))) > 524286.0) {
        return ivec2(-2);
    }
    float steps = float(1 << constant(0));
    place += dvec2(double(0.5 / steps));
    dvec2 whole = floor(place);
    shares = min(floor(vec2(place - whole) * steps), steps - 1.0) / steps;
    return ivec2(whole) - ivec2(parameter(20), parameter(21));
}

vec4 warpSample(ivec2 p) {
    if (all(greaterThanEqual(p, ivec2(0))) && all(lessThan(p, inputSize()))) {
        return original(p);
    }
    int at = 22 + FIRST_CHANNEL;
    return vec4(parameter(at), parameter(at + 1), parameter(at + 2), parameter(at + 3));
}

// A pixel of no weight may be NaN, and the difference of two may be infinite.
vec4 warpBetween(vec4 from, vec4 to, float share) {
    if (INTEGER_SAMPLES) {
        return from + share * (to - from);
    }
    precise vec4 blend = share * to + (1.0 - share) * from;
    return share == 0.0 ? from : mix(blend, from, equal(floatBitsToUint(from), floatBitsToUint(to)));
}

vec4 nearestPixel(ivec2 p) {
    vec2 shares;
    return warpSample(warpPlace(p, shares));
}

vec4 linearPixel(ivec2 p) {
    vec2 shares;
    ivec2 at = warpPlace(p, shares);
    vec4 top = warpBetween(warpSample(at), warpSample(at + ivec2(1, 0)), shares.x);
    vec4 bottom = warpBetween(warpSample(at + ivec2(0, 1)), warpSample(at + 1), shares.x);
    return warpBetween(top, bottom, shares.y);
}
