// As filters/laplace.cpp. For each offset from 0, the parameters are the weight of the blur, and that
// of its second difference, which reaches one further.

vec4 apartAlong(ivec2 p, int k, vec4 own) {
    precise vec4 pair =
        original(reflected(p - ivec2(k, 0))) + original(reflected(p + ivec2(k, 0))) - 2.0 * own;
    return pair;
}

vec4 blurPixel(ivec2 p) {
    vec4 own = original(p);
    vec4 sum = vec4(0.0);
    for (int k = 1; k < reach(); ++k) {
        sum += parameter(2 * k) * apartAlong(p, k, own);
    }
    return own + sum;
}

vec4 bendPixel(ivec2 p) {
    vec4 own = original(p);
    vec4 sum = vec4(0.0);
    for (int k = 1; k <= reach(); ++k) {
        sum += parameter(2 * k + 1) * apartAlong(p, k, own);
    }
    return sum;
}

vec4 acrossPixel(ivec2 p) {
    vec4 own = earlier(0, p);
    vec4 sum = parameter(0) * sourceInside(p);
    for (int k = 1; k <= reach(); ++k) {
        ivec2 above = reflected(p - ivec2(0, k));
        ivec2 below = reflected(p + ivec2(0, k));
        precise vec4 pair = earlier(0, above) + earlier(0, below) - 2.0 * own;
        sum += parameter(2 * k + 1) * pair;
        if (k < reach()) {
            sum += parameter(2 * k) * (sourceInside(above) + sourceInside(below));
        }
    }
    return mix(uintBitsToFloat(uvec4(0x7FC00000u)), sum, isFinite(sum));
}
