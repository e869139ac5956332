// Statistics of float samples: in registers, then across the group, then into a partial result for
// each channel, which merge.comp finishes. NaN is left out.
uvec4 count = uvec4(0u);
dvec4 sum = dvec4(0.0);
// Distances are taken from the invocation's first sample, which is near enough to the mean.
dvec4 origin = dvec4(0.0);
dvec4 distances = dvec4(0.0);
dvec4 squares = dvec4(0.0);
dvec4 least = dvec4(0.0);
dvec4 greatest = dvec4(0.0);

// The slot of one of several groups that share a record.
uint slotOf(uint firstSlot, uint group) { return firstSlot + group * uint(CHANNELS); }

void begin() {}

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
