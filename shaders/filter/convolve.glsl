// Parameters: the kernel's width and height, and the rows of weights. The constants repeat
// a small kernel's size. Nothing under a weight of 0 is read.

vec4 filterPixel(ivec2 p) {
    int width = constant(0) > 0 ? constant(0) : int(parameter(0));
    int height = constant(1) > 0 ? constant(1) : int(parameter(1));
    precise vec4 sum = vec4(0.0);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            float weight = parameter(2 + y * width + x);
            if (weight != 0.0) {
                sum += weight * source(p + ivec2(x - width / 2, y - height / 2));
            }
        }
    }
    return sum;
}
