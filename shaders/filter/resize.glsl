// The parameters are a table for each axis that the pass works along. A table has the length of an
// entry, and then an entry for each pixel: its first tap, the number of taps, and their weights.
// A pixel of no weight is not read, as it may be NaN.

int resizeEntry(int table, int pixel) { return table + 1 + pixel * int(parameter(table)); }

vec4 resizedRow(ivec2 p) {
    int entry = resizeEntry(0, p.x);
    int first = int(parameter(entry));
    int count = int(parameter(entry + 1));
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < count; ++tap) {
        float weight = parameter(entry + 2 + tap);
        if (weight != 0.0) {
            sum += weight * original(ivec2(first + tap, p.y));
        }
    }
    return sum;
}

vec4 resizedColumn(ivec2 p, int table, bool alongToo) {
    int entry = resizeEntry(table, p.y);
    int first = int(parameter(entry));
    int count = int(parameter(entry + 1));
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < count; ++tap) {
        float weight = parameter(entry + 2 + tap);
        ivec2 at = ivec2(p.x, first + tap);
        if (weight != 0.0) {
            sum += weight * (alongToo ? resizedRow(at) : sourceInside(at));
        }
    }
    return sum;
}

vec4 alongPixel(ivec2 p) { return resizedRow(p); }

vec4 acrossPixel(ivec2 p) { return resizedColumn(p, 0, false); }

vec4 bothPixel(ivec2 p) { return resizedColumn(p, resizeEntry(0, resultSize().x), true); }
