#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "cli/probe/check_cases.hpp"

namespace txs::cli {
namespace {

bool agrees(double actual, double expected, double slack) {
    return actual == expected || std::abs(actual - expected) <= slack ||
           (std::isnan(actual) && std::isnan(expected));
}

/// At least 1. Floats that were made of integers keep their scale, as `laplace`'s do.
double spanOfFloats(ImageView image) {
    float span = 1;
    for (int y = 0; y < image.format.height; ++y) {
        for (int at = 0; at < image.format.width * image.format.channels; ++at) {
            const float size = std::abs(image.row<float>(y)[at]);
            span = std::isfinite(size) ? std::max(span, size) : span;
        }
    }
    return span;
}

std::string comparePixels(ImageView actual, ImageView expected, int tolerance) {
    const ImageFormat& format = expected.format;
    if (actual.format != format) {
        return fmt::format("the result is {}, not {}", describe(actual.format), describe(format));
    }
    const double slack = format.type != SampleType::F32 ? tolerance
                         : tolerance > 0                ? 1e-4 * spanOfFloats(expected)
                                                        : 1e-6;
    for (int y = 0; y < format.height; ++y) {
        for (int sample = 0; sample < format.width * format.channels; ++sample) {
            const int x = sample / format.channels;
            const int channel = sample % format.channels;
            const double got = sampleAt(actual, x, y, channel);
            const double wanted = sampleAt(expected, x, y, channel);
            if (!agrees(got, wanted, slack)) {
                return fmt::format("channel {} of pixel ({}, {}) is {}, not {}", channel, x, y, got,
                                   wanted);
            }
        }
    }
    return {};
}

std::string compareStatistics(const ChannelStatistics& actual, const ChannelStatistics& expected) {
    struct Figure {
        std::string_view name;
        double got;
        double wanted;
        double floatError;
    };
    // A case of sums alone has min above max, and no deviation.
    const bool full = expected.min <= expected.max;
    for (const Figure& figure :
         {Figure{"count", static_cast<double>(actual.count), static_cast<double>(expected.count),
                 0},
          Figure{"sum", actual.sum(), expected.sum(), 2e-10},
          Figure{"min", actual.min, expected.min, 0}, Figure{"max", actual.max, expected.max, 0},
          Figure{"stddev", full ? actual.stddev() : 0, full ? expected.stddev() : 0, 1e-6}}) {
        const double slack = expected.integral ? 0 : figure.floatError * std::abs(figure.wanted);
        if (!agrees(figure.got, figure.wanted, slack)) {
            return fmt::format("the {} is {}, not {}", figure.name, figure.got, figure.wanted);
        }
    }
    return {};
}

/// The bounds come from the true figures, never from the interval that the device reports.
std::string compareEstimate(const ChannelSum& actual, const ChannelStatistics& truth,
                            const SumOptions& options) {
    const bool sampled = options.method == SumMethod::Sample;
    const double margin =
        sampled ? 1.96 * truth.stddev() / std::sqrt(options.samples) : 1e-5 * truth.mean();
    // Twice a 95% interval, so that an unlucky sample is no failure.
    if (!agrees(actual.total.mean(), truth.mean(), sampled ? 2 * margin : margin)) {
        return fmt::format("the mean is {}, too far from {}", actual.total.mean(), truth.mean());
    }
    if (!agrees(actual.total.mean() - actual.low, margin, margin / 10) ||
        !agrees(actual.high - actual.total.mean(), margin, margin / 10)) {
        return fmt::format("the interval is {} to {}, and should reach {} to each side", actual.low,
                           actual.high, margin);
    }
    return actual.total.count == truth.count
               ? ""
               : fmt::format("the count is {}, not {}", actual.total.count, truth.count);
}

} // namespace

std::string findMismatch(const CheckCase& test, const CheckOutcome& actual,
                         const CheckOutcome& expected) {
    if (expected.pixels.empty() && expected.statistics.empty() && expected.cells.empty()) {
        return "the CPU gave nothing to compare";
    }
    if (actual.statistics.size() + actual.estimates.size() != expected.statistics.size() ||
        actual.cells.size() != expected.cells.size()) {
        return "the number of results is wrong";
    }
    std::string found;
    if (!expected.pixels.empty()) {
        found = comparePixels(actual.pixels.view(), expected.pixels.view(), test.tolerance);
    }
    for (std::size_t i = 0; found.empty() && i < actual.statistics.size(); ++i) {
        found = compareStatistics(actual.statistics[i], expected.statistics[i]);
    }
    for (std::size_t i = 0; found.empty() && i < actual.estimates.size(); ++i) {
        found = compareEstimate(actual.estimates[i], expected.statistics[i], test.sum);
    }
    for (std::size_t i = 0; found.empty() && i < actual.cells.size(); ++i) {
        if (!agrees(actual.cells[i], expected.cells[i], 0)) {
            found = fmt::format("cell {} is {}, not {}", i, actual.cells[i], expected.cells[i]);
        }
    }
    return found;
}

} // namespace txs::cli
