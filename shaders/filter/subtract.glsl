vec4 filterPoint(vec4 samples, ivec2 p) {
    precise vec4 difference = samples - secondInput(p);
    return difference;
}
