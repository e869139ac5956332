vec4 addPoint(vec4 samples, ivec2 p) {
    precise vec4 sum = samples + secondInput(p);
    return sum;
}

vec4 subtractPoint(vec4 samples, ivec2 p) {
    precise vec4 rest = samples - secondInput(p);
    return rest;
}

vec4 differencePoint(vec4 samples, ivec2 p) {
    precise vec4 rest = samples - secondInput(p);
    return abs(rest);
}

vec4 multiplyPoint(vec4 samples, ivec2 p) {
    precise vec4 product = samples * secondInput(p);
    return product;
}

vec4 dividePoint(vec4 samples, ivec2 p) { return quotient(samples, secondInput(p)); }
