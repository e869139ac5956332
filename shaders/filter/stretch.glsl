// Where the host has found the percentiles. Parameters: a base, a gain and an offset for each
// channel.

vec4 stretchPart(int part) {
    int first = 3 * FIRST_CHANNEL + part;
    return vec4(parameter(first), parameter(first + 3), parameter(first + 6), parameter(first + 9));
}

vec4 filterPoint(vec4 samples, ivec2 p) {
    precise vec4 value = (samples - stretchPart(0)) * stretchPart(1) + stretchPart(2);
    return value;
}

// Otherwise the two samples around each percentile are found a byte at a time, from the highest: a
// Count makes a histogram of those that share the bytes so far, and a Table picks the next.
// Parameters: the bits below the byte in hand, whether it is the first, and the two fractions, each
// as the sum of two floats.
//
// Each channel's part of the table: for those four samples, the bytes so far and the rank among the
// samples that share them; each percentile's share of its upper sample; the base, the gain and the
// offset; and four histograms.
const int stretchRanks = 4;
const int stretchShares = 8;
const int stretchLine = 10;
const int stretchBins = 16;
const int stretchWords = 1040;

// Floats sort as these words do.
uvec4 stretchKeys(vec4 samples) {
    uvec4 bits = floatBitsToUint(samples);
    return INTEGER_SAMPLES ? uvec4(samples) : bits ^ (uvec4(ivec4(bits) >> 31) | 0x80000000u);
}

vec4 stretchSamples(uvec4 keys) {
    return INTEGER_SAMPLES ? vec4(keys)
                           : uintBitsToFloat(keys ^ (uvec4(ivec4(~keys) >> 31) | 0x80000000u));
}

void digitCount(vec4 samples, ivec2 p) {
    const uvec4 keys = stretchKeys(samples) >> uint(parameter(0));
    const bvec4 missing = isNaN(samples);
    int histograms = parameter(1) != 0.0 ? 1 : 4;
    for (int c = 0; c < COLOR_CHANNELS; ++c) {
        int own = (FIRST_CHANNEL + c) * stretchWords;
        for (int k = 0; k < histograms; ++k) {
            if (!missing[c] && keys[c] >> 8u == table(own + k)) {
                tableAdd(own + stretchBins + 256 * k + int(keys[c] & 255u), 1u);
            }
        }
    }
}

void rankSamples(int own) {
    uint count = 0u;
    for (int bin = 0; bin < 256; ++bin) {
        count += table(own + stretchBins + bin);
    }
    uint last = max(count, 1u) - 1u;
    for (int end = 0; end < 2; ++end) {
        double fraction = double(parameter(2 + 2 * end)) + double(parameter(3 + 2 * end));
        double place = fraction * double(last);
        uint rank = min(uint(place), last);
        setTable(own + stretchRanks + 2 * end, rank);
        setTable(own + stretchRanks + 2 * end + 1, min(rank + 1u, last));
        setTable(own + stretchShares + end, floatBitsToUint(float(place - double(rank))));
    }
}

double stretchPercentile(int own, int end) {
    vec4 around = stretchSamples(uvec4(table(own + 2 * end), table(own + 2 * end + 1), 0u, 0u));
    float share = uintBitsToFloat(table(own + stretchShares + end));
    return share == 0.0 ? double(around.x)
                        : double(around.x) + double(share) * (double(around.y) - double(around.x));
}

// A channel with no spread between its percentiles stays as it is.
void drawLine(int own) {
    double low = stretchPercentile(own, 0);
    vec4 gain = quotient(vec4(FULL_SCALE), vec4(float(stretchPercentile(own, 1) - low)));
    float base = float(low);
    vec3 line = isFinite(gain).x && gain.x > 0.0
                    ? vec3(base, gain.x, float(double(base) - low) * gain.x)
                    : vec3(0.0, 1.0, 0.0);
    setTable(own + stretchLine, floatBitsToUint(line.x));
    setTable(own + stretchLine + 1, floatBitsToUint(line.y));
    setTable(own + stretchLine + 2, floatBitsToUint(line.z));
}

void digitTable(int channel) {
    int own = channel * stretchWords;
    bool first = parameter(1) != 0.0;
    if (first) {
        rankSamples(own);
    }
    for (int k = 0; k < 4; ++k) {
        int bins = own + stretchBins + (first ? 0 : 256 * k);
        uint rank = table(own + stretchRanks + k);
        int bin = 0;
        for (; bin < 255 && table(bins + bin) <= rank; ++bin) {
            rank -= table(bins + bin);
        }
        setTable(own + stretchRanks + k, rank);
        setTable(own + k, table(own + k) << 8u | uint(bin));
    }
    if (parameter(0) == 0.0) {
        drawLine(own);
        return;
    }
    for (int bin = 0; bin < 1024; ++bin) {
        setTable(own + stretchBins + bin, 0u);
    }
}

vec4 tablePart(int part) {
    int first = FIRST_CHANNEL * stretchWords + stretchLine + part;
    return uintBitsToFloat(uvec4(table(first), table(first + stretchWords),
                                 table(first + 2 * stretchWords), table(first + 3 * stretchWords)));
}

vec4 tablePoint(vec4 samples, ivec2 p) {
    precise vec4 value = (samples - tablePart(0)) * tablePart(1) + tablePart(2);
    return value;
}
