// Statistics of float samples, in doubles, merged in a fixed order so that a result repeats.
struct Moments {
    double count;
    double sum;
    // Squared distances from the mean. Plain squares would cancel when the mean is large.
    double deviations;
    double least;
    double greatest;
};

layout(std430, binding = 0) restrict buffer Partials { Moments partials[]; };

shared Moments groupMoments[groupSize];

Moments merged(Moments a, Moments b) {
    if (a.count == 0.0 || b.count == 0.0) {
        return a.count == 0.0 ? b : a;
    }
    double count = a.count + b.count;
    double gap = b.sum / b.count - a.sum / a.count;
    return Moments(count, a.sum + b.sum,
                   a.deviations + b.deviations + gap * gap * (a.count * b.count / count),
                   min(a.least, b.least), max(a.greatest, b.greatest));
}

// Every invocation calls it. The first one gets the result.
Moments mergedAcrossGroup(Moments own) {
    uint index = gl_LocalInvocationIndex;
    groupMoments[index] = own;
    barrier();
    for (uint reach = groupSize / 2u; reach > 0u; reach /= 2u) {
        if (index < reach) {
            own = merged(own, groupMoments[index + reach]);
            groupMoments[index] = own;
        }
        barrier();
    }
    return own;
}
