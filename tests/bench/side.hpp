// One side of a comparison: a program that runs a named case each time compare.py asks.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace bench {

using Answer = std::vector<double>;

/// A prepared case. Only `run` is timed.
struct Case {
    std::function<void()> run;
    /// What the last run found, for comparing with the other sides.
    std::function<Answer()> answer;
};

/// A case may come in variants, named "case/variant". The fastest one counts.
using Cases = std::map<std::string, std::function<Case()>>;

struct Settings {
    int threads = 1;
    /// Holds the generated files.
    std::string folder;
    std::size_t files = 0;

    /// From the arguments THREADS FOLDER FILES.
    Settings(int argc, char** argv);
};

/// Prints `about` and the names of the cases, and then answers each line of standard input:
/// "time CASE" with seconds, "answer CASE" with numbers, and "forget" by freeing every case.
int serve(const std::string& about, const Cases& cases);

/// A checksum of every sample, and then a few thousand of them for inexact comparisons.
Answer fingerprint(std::span<const std::uint8_t> samples);

} // namespace bench
