// Parameters: the least share of full scale, and for each colour, what its binary logarithm adds to
// each stain.

vec4 stainsFrom(int first) {
    return vec4(parameter(first), parameter(first + 1), parameter(first + 2), 0.0);
}

vec4 filterPoint(vec4 samples, ivec2 p) {
    precise vec4 light = samples * (1.0 / FULL_SCALE);
    light = mix(max(light, parameter(0)), light, isNaN(light));
    vec4 density = mix(light, log2(light), isFinite(light));
    precise vec4 amounts =
        density.x * stainsFrom(1) + density.y * stainsFrom(4) + density.z * stainsFrom(7);
    return mix(max(amounts, 0.0), amounts, isNaN(amounts));
}
