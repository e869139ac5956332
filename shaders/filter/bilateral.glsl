// Parameters: what a squared distance in space, and in value, takes from a weight's logarithm. With
// constant(0), the distance in value is summed over the channels.

vec4 filterPixel(ivec2 p) {
    vec4 own = sourceInside(p);
    vec4 total = vec4(1.0);
    vec4 sum = vec4(0.0);
    for (int y = -reach(); y <= reach(); ++y) {
        int width = int(sqrt(float(reach() * reach() - y * y) + 0.5));
        for (int x = -width; x <= width; ++x) {
            vec4 apart = source(p + ivec2(x, y)) - own;
            vec4 unlike = abs(apart);
            if (constant(0) == 1) {
                unlike = vec4(unlike.x + (CHANNELS > 1 ? unlike.y : 0.0) +
                              (CHANNELS > 2 ? unlike.z : 0.0) + (CHANNELS > 3 ? unlike.w : 0.0));
            }
            vec4 power = -parameter(0) * float(x * x + y * y) - unlike * parameter(1) * unlike;
            vec4 weight = mix(vec4(0.0), exp2(power), greaterThan(power, vec4(-60.0)));
            if (!INTEGER_SAMPLES) {
                weight = mix(vec4(0.0), weight, isFinite(unlike));
            }
            if (x != 0 || y != 0) {
                total += weight;
                sum += weight * apart;
            }
        }
    }
    return own + sum / total;
}
