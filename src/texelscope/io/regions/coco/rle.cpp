#include "io/regions/coco/rle.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

namespace txs::io::region_io {
namespace {

/// Where a sequence of pixels turns on and off, in order.
using Switches = std::vector<std::int64_t>;

/// Two switches at one place cancel.
void addSwitch(Switches& switches, std::int64_t at) {
    if (!switches.empty() && switches.back() == at) {
        switches.pop_back();
    } else {
        switches.push_back(at);
    }
}

/// Where a pixel differs from the one a line earlier, for lines of `length` pixels.
Switches changesBetweenLines(const Switches& switches, std::int64_t length) {
    Switches later = switches;
    for (std::int64_t& at : later) {
        at += length;
    }
    Switches changes;
    std::set_symmetric_difference(switches.begin(), switches.end(), later.begin(), later.end(),
                                  std::back_inserter(changes));
    return changes;
}

/// Each changed pixel is a switch when the image is read the other way. Returns them in order, as
/// places in lines of `across` pixels.
Switches transposed(const Switches& changes, std::int64_t length, std::int64_t across) {
    Switches switches;
    for (std::size_t index = 0; index + 1 < changes.size(); index += 2) {
        for (std::int64_t at = changes[index]; at < changes[index + 1]; ++at) {
            switches.push_back(at % length * across + at / length);
        }
    }
    std::sort(switches.begin(), switches.end());
    return switches;
}

[[noreturn]] void failRunString() {
    throw Error("its run-length string is damaged; export the file again");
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
    for (std::size_t index = 0; index < runs.size(); ++index) {
        std::int64_t value = runs[index] - (index > 2 ? runs[index - 2] : 0);
        for (bool more = true; more; value >>= 5) {
            more = value < -16 || value > 15;
            text += static_cast<char>('0' + (value & 31) + (more ? 32 : 0));
        }
    }
    return text;
}

SpanMask maskFromRuns(const RunLengths& runs, Size size, Draft& draft) {
    checkVertex({size.width - 1.0, size.height - 1.0});
    Switches switches;
    std::int64_t total = 0;
    for (const std::int64_t run : runs) {
        total += run;
        if (run < 0 || total > size.area()) {
            total = -1;
            break;
        }
        addSwitch(switches, total);
    }
    if (total != size.area()) {
        throw Error(fmt::format("its run lengths do not add up to its size of {}x{}; export the "
                                "file again",
                                size.width, size.height));
    }
    if (switches.size() % 2 != 0) {
        addSwitch(switches, total);
    }
    const Switches changes = changesBetweenLines(switches, size.height);
    for (std::size_t index = 0; index < changes.size(); index += 2) {
        draft.charge(static_cast<std::size_t>(changes[index + 1] - changes[index]));
    }
    // One spare column keeps the end of a row apart from the start of the next.
    const std::int64_t across = size.width + 1;
    const Switches edges = transposed(changes, size.height, across);
    SpanMask pixels;
    for (std::size_t index = 0; index < edges.size(); index += 2) {
        pixels.spans.push_back({static_cast<int>(edges[index] / across),
                                static_cast<int>(edges[index] % across),
                                static_cast<int>(edges[index + 1] % across)});
    }
    return pixels;
}

RunLengths runsFromMask(const SpanMask& pixels, Size size) {
    Switches byRow;
    for (const Span& span : pixels.spans) {
        addSwitch(byRow, std::int64_t{span.y} * size.width + span.begin);
        addSwitch(byRow, std::int64_t{span.y} * size.width + span.end);
    }
    Switches switches;
    for (const std::int64_t at :
         transposed(changesBetweenLines(byRow, size.width), size.width, size.height)) {
        addSwitch(switches, at);
    }
    if (switches.empty() || switches.back() != size.area()) {
        switches.push_back(size.area());
    }
    RunLengths runs;
    for (std::size_t index = 0; index < switches.size(); ++index) {
        runs.push_back(switches[index] - (index > 0 ? switches[index - 1] : 0));
    }
    return runs;
}

} // namespace txs::io::region_io
