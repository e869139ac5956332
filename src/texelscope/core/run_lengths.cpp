#include "core/run_lengths.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/region.hpp"
#include "core/span_algebra.hpp"

namespace txs {
namespace {

[[noreturn]] void failRunString() {
    throw Error("its run-length string is damaged; export the file again");
}

/// The runs that are inside, as spans of the columns.
SpanMask columnsOf(const RunLengths& runs, Size size) {
    SpanMask columns;
    std::int64_t at = 0;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        if (runs[index] < 0 || runs[index] > size.area() - at) {
            at = -1;
            break;
        }
        const std::int64_t end = at + runs[index];
        while (index % 2 == 1 && at < end) {
            const std::int64_t top = at % size.height;
            const std::int64_t length = std::min(end - at, size.height - top);
            columns.spans.push_back({static_cast<int>(at / size.height), static_cast<int>(top),
                                     static_cast<int>(top + length)});
            at += length;
        }
        at = end;
    }
    if (at != size.area()) {
        throw Error(fmt::format("its run lengths do not add up to its size of {}x{}; export the "
                                "file again",
                                size.width, size.height));
    }
    return SpanMask::fromSpans(std::move(columns.spans));
}

} // namespace

// A number is five bits to a character from '0', low bits first, with 32 for "more follows" and
// a sign in its last bit. From the fourth on, it is the change from the run two before.
RunLengths runsFromString(std::string_view text) {
    RunLengths runs;
    std::int64_t value = 0;
    int shift = 0;
    for (const char letter : text) {
        const int code = letter - '0';
        if (code < 0 || code > 63 || shift > 35) {
            failRunString();
        }
        value |= std::int64_t{code & 31} << shift;
        shift += 5;
        if ((code & 32) == 0) {
            value -= (code & 16) != 0 ? std::int64_t{1} << shift : 0;
            runs.push_back(value + (runs.size() > 2 ? runs[runs.size() - 2] : 0));
            if (runs.back() >> 40 != 0) {
                failRunString();
            }
            value = shift = 0;
        }
    }
    if (shift != 0) {
        failRunString();
    }
    return runs;
}

std::string runsToString(const RunLengths& runs) {
    std::string text;
    text.reserve(2 * runs.size());
    for (std::size_t index = 0; index < runs.size(); ++index) {
        std::int64_t value = runs[index] - (index > 2 ? runs[index - 2] : 0);
        for (bool more = true; more; value >>= 5) {
            more = value < -16 || value > 15;
            text += static_cast<char>('0' + (value & 31) + (more ? 32 : 0));
        }
    }
    return text;
}

SpanMask maskFromRuns(const RunLengths& runs, Size size,
                      const std::function<void(std::uint64_t)>& admit) {
    checkVertex({size.width - 1.0, size.height - 1.0});
    return transposed(columnsOf(runs, size), admit);
}

RunLengths runsFromMask(const SpanMask& pixels, Size size) {
    const SpanMask columns = transposed(pixels);
    RunLengths runs;
    runs.reserve(2 * columns.spans.size() + 1);
    std::int64_t done = 0;
    for (const Span& span : columns.spans) {
        const std::int64_t begin = std::int64_t{span.y} * size.height + span.begin;
        // A run goes on from the foot of one column to the head of the next.
        if (begin > done || runs.empty()) {
            runs.push_back(begin - done);
            runs.push_back(0);
        }
        runs.back() += span.end - span.begin;
        done = begin + span.end - span.begin;
    }
    if (done < size.area() || runs.empty()) {
        runs.push_back(size.area() - done);
    }
    return runs;
}

} // namespace txs
