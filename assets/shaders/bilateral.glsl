// Smooths noise and keeps edges. It reads (2 radius + 1)^2 pixels for each one that it writes, so
// raise the radius and watch the profiler.
#pragma reach 12

uniform int radius = 3;        // 1..12 In pixels
uniform float tolerance = 0.1; // 0.01..0.5 Differences well above this count as edges

vec4 shade(ivec2 p) {
    int r = clamp(radius, 1, 12);
    vec3 centre = pixel(p).rgb;
    vec3 sum = vec3(0.0);
    float weights = 0.0;
    for (int y = -r; y <= r; ++y) {
        for (int x = -r; x <= r; ++x) {
            vec3 other = pixel(p + ivec2(x, y)).rgb;
            vec3 gap = (other - centre) / tolerance;
            float weight = exp(-0.5 * dot(gap, gap) - 2.0 * float(x * x + y * y) / float(r * r));
            sum += weight * other;
            weights += weight;
        }
    }
    return vec4(sum / weights, 1.0);
}
