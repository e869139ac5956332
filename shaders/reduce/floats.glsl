// Statistics of float samples: in registers, then across the group, then into a partial result for
// each channel, which merge.comp finishes. NaN is left out.
// Arrays, since NVIDIA's compiler fails on a store to a dvec4 by index.
uint count[CHANNELS];
double sum[CHANNELS];
// Distances are taken from the invocation's first sample, which is near enough to the mean.
double origin[CHANNELS];
double distances[CHANNELS];
double squares[CHANNELS];
double least[CHANNELS];
double greatest[CHANNELS];

// The slot of one of several groups that share a record.
uint slotOf(uint firstSlot, uint group) { return firstSlot + group * uint(CHANNELS); }

void begin() {
    for (int c = 0; c < CHANNELS; ++c) {
        count[c] = 0u;
        sum[c] = origin[c] = distances[c] = squares[c] = least[c] = greatest[c] = 0.0;
    }
}

void add(vec4 texel) {
    for (int c = 0; c < CHANNELS; ++c) {
        if (!isNaN(texel[c])) {
            double value = widen(texel[c]);
#if FULL_DETAIL
            if (count[c] == 0u) {
                origin[c] = least[c] = greatest[c] = value;
            }
            double away = value - origin[c];
            distances[c] += away;
            squares[c] += away * away;
            least[c] = min(least[c], value);
            greatest[c] = max(greatest[c], value);
#endif
            sum[c] += value;
            ++count[c];
        }
    }
}

void finish(uint slot) {
    for (int c = 0; c < CHANNELS; ++c) {
        double samples = double(count[c]);
        double deviations = squares[c] - distances[c] * distances[c] / max(samples, 1.0lf);
        Moments group =
            mergedAcrossGroup(Moments(samples, sum[c], deviations, least[c], greatest[c]));
        if (gl_LocalInvocationIndex == 0u) {
            partials[slot + uint(c)] = group;
        }
    }
}
