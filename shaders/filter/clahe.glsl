// As filters/clahe_tables.cpp. There is a histogram for each colour of each tile, in groups of 256
// bins, and it is turned into levels where it lies.
//
// Parameters: the tiles on a side, a tile's width and height, the colours, the two halves of a whole
// tile's limit, and `clip` as the sum of two floats. With constant(0) the host has made the levels.
// Its range follows, then where the input starts in its frame, the first of a block of tiles and
// how many lie along it, and their levels.
//
// The table: the greatest size of a float, whether any is negative, the NaNs of each histogram, what
// each group keeps, and the bins.

int claheWhole(int i) { return int(parameter(i)); }
int claheBins() { return FULL_SCALE == 255.0 ? 256 : 65536; }
int claheHistograms() { return claheWhole(0) * claheWhole(0) * claheWhole(3); }
int claheFirstGroup() { return 2 + claheHistograms(); }
int claheFirstBin() { return claheFirstGroup() + claheHistograms() * (claheBins() / 256); }

int claheHistogram(ivec2 tile, int channel) {
    return (tile.y * claheWhole(0) + tile.x) * claheWhole(3) + FIRST_CHANNEL + channel;
}

void extentCount(vec4 samples, ivec2 p) {
    for (int c = 0; c < COLOR_CHANNELS; ++c) {
        uint size = floatBitsToUint(samples)[c] & 0x7FFFFFFFu;
        if (size < 0x7F800000u && size > 0x3F800000u) {
            tableRaise(0, size);
        }
        if (size < 0x7F800000u && samples[c] < 0.0) {
            tableRaise(1, 1u);
        }
    }
}

ivec4 claheBinsOf(vec4 samples) {
    if (INTEGER_SAMPLES) {
        return ivec4(samples);
    }
    float shrink = parameter(constant(0) == 1 ? 8 : 0);
    float shift = parameter(constant(0) == 1 ? 9 : 0);
    if (constant(0) == 0) {
        uint exponent = min((max(table(0), 0x3F800000u) + 0x7FFFFFu) >> 23, 252u) + table(1);
        shrink = uintBitsToFloat(uvec4((254u - exponent) << 23)).x;
        shift = 0.5 * float(table(1));
    }
    precise vec4 place = (mix(samples, vec4(0.0), isNaN(samples)) * shrink + shift) * 65535.0;
    return ivec4(roundEven(min(max(place, 0.0), 65535.0)));
}

// A pixel near the far edges also counts at each place past them that reflects it.
void binsCount(vec4 samples, ivec2 p) {
    ivec2 tile = ivec2(claheWhole(1), claheWhole(2));
    ivec2 last = inputSize() - 1;
    ivec2 end = tile * claheWhole(0);
    ivec4 bins = claheBinsOf(samples);
    for (int y = last.y; y < (p.y > 2 * last.y - end.y ? end.y : last.y + 1); ++y) {
        for (int x = last.x; x < (p.x > 2 * last.x - end.x ? end.x : last.x + 1); ++x) {
            ivec2 place = ivec2(x == last.x ? p.x : x, y == last.y ? p.y : y);
            ivec2 shown = reflected(place);
            for (int c = 0; c < COLOR_CHANNELS; ++c) {
                int histogram = claheHistogram(place / tile, c);
                if (shown.x == p.x && shown.y == p.y) {
                    tableAdd(isNaN(samples)[c]
                                 ? 2 + histogram
                                 : claheFirstBin() + histogram * claheBins() + bins[c],
                             1u);
                }
            }
        }
    }
}

uint claheTotal(int histogram) { return uint(claheWhole(1) * claheWhole(2)) - table(2 + histogram); }

uint claheLimit(int histogram) {
    if (table(2 + histogram) == 0u || parameter(6) == 0.0) {
        return uint(claheWhole(4)) << 16 | uint(claheWhole(5));
    }
    double clip = double(parameter(6)) + double(parameter(7));
    return max(uint(clip * double(claheTotal(histogram)) * double(1.0 / 65536.0)), 1u);
}

void keptTable(int group) {
    uint limit = claheLimit(group / (claheBins() / 256));
    int first = claheFirstBin() + 256 * group;
    uint kept = 0u;
    for (int bin = 0; bin < 256; ++bin) {
        kept += min(table(first + bin), limit);
    }
    setTable(claheFirstGroup() + group, kept);
}

void levelsTable(int group) {
    int groups = claheBins() / 256;
    int histogram = group / groups;
    uint total = claheTotal(histogram);
    uint limit = claheLimit(histogram);
    uint cut = total;
    uint sum = 0u;
    for (int other = histogram * groups; other < (histogram + 1) * groups; ++other) {
        uint kept = table(claheFirstGroup() + other);
        cut -= kept;
        sum += other < group ? kept : 0u;
    }
    uint bins = uint(claheBins());
    uint rest = cut % bins;
    uint apart = bins / max(rest, 1u);
    float scale = quotient(vec4(float(bins - 1u)), vec4(float(max(total, 1u)))).x;
    int first = claheFirstBin() + 256 * group;
    for (int i = 0; i < 256; ++i) {
        uint bin = uint((group - histogram * groups) * 256 + i);
        sum += min(table(first + i), limit);
        precise float level =
            float(sum + cut / bins * (bin + 1u) + min(rest, bin / apart + 1u)) * scale;
        setTable(first + i, total == 0u ? bin : min(uint(roundEven(level)), bins - 1u));
    }
}

float claheLevel(int x, int y, int channel, int bin) {
    ivec2 tile = min(max(ivec2(x, y), ivec2(0)), ivec2(claheWhole(0) - 1));
    if (constant(0) == 1) {
        int given = (tile.y - claheWhole(13)) * claheWhole(14) + tile.x - claheWhole(12);
        return parameter(15 + (given * claheWhole(3) + FIRST_CHANNEL + channel) * claheBins() + bin);
    }
    return float(table(claheFirstBin() + claheHistogram(tile, channel) * claheBins() + bin));
}

vec4 equalizePoint(vec4 samples, ivec2 p) {
    ivec2 tile = ivec2(claheWhole(1), claheWhole(2));
    if (constant(0) == 1) {
        p += ivec2(claheWhole(10), claheWhole(11));
    }
    ivec2 halves = 2 * p + tile;
    ivec2 cell = halves / (2 * tile);
    vec2 across = vec2(halves - 2 * tile * cell) / vec2(2 * tile);
    ivec4 bins = claheBinsOf(samples);
    vec4 result = samples;
    for (int c = 0; c < COLOR_CHANNELS; ++c) {
        float top = claheLevel(cell.x - 1, cell.y - 1, c, bins[c]) * (1.0 - across.x) +
                    claheLevel(cell.x, cell.y - 1, c, bins[c]) * across.x;
        float bottom = claheLevel(cell.x - 1, cell.y, c, bins[c]) * (1.0 - across.x) +
                       claheLevel(cell.x, cell.y, c, bins[c]) * across.x;
        result[c] = top * (1.0 - across.y) + bottom * across.y;
    }
    return INTEGER_SAMPLES ? result : mix(result / 65535.0, samples, isNaN(samples));
}
