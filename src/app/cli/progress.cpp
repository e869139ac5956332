#include "cli/progress.hpp"

#include <cmath>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/posix_process.hpp"

namespace txs::cli {
namespace {

std::string clockTime(double seconds) {
    const auto whole = static_cast<std::uint64_t>(std::ceil(seconds));
    return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                        : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

double inputsBefore(engine::Position position, std::size_t stackFrames) {
    const double share =
        stackFrames == 0 ? 0
                         : static_cast<double>(position.frame) / static_cast<double>(stackFrames);
    return static_cast<double>(position.input) + share;
}

} // namespace

ProgressLine::ProgressLine(std::size_t inputs, engine::Position start)
    : inputs_(inputs), start_(start), startShare_(inputsBefore(start, 0)),
      terminal_(isTerminal(standardError)), began_(nowSeconds()), shown_(began_) {}

ProgressLine::~ProgressLine() {
    clearStatus();
}

void ProgressLine::update(const engine::BatchProgress& progress) {
    if (progress.next.input == start_.input) {
        startShare_ = inputsBefore(start_, progress.stackFrames);
    }
    const double now = nowSeconds();
    const double done = inputsBefore(progress.next, progress.stackFrames);
    if (!terminal_ || now - shown_ < 0.1 || done <= startShare_ || progress.next.input == inputs_) {
        return;
    }
    shown_ = now;
    std::string line;
    if (inputs_ > 1) {
        line += fmt::format("{} of {} files, ", progress.next.input, inputs_);
    }
    if (progress.stackFrames > 0) {
        line += fmt::format("{} of {} frames, ", progress.next.frame, progress.stackFrames);
    }
    const double rate = static_cast<double>(progress.framesDone) / (now - began_);
    const double left = (static_cast<double>(inputs_) - done) / (done - startShare_);
    showStatus(fmt::format("{}{:.{}f} frames/s, {} left", line, rate, rate < 10 ? 1 : 0,
                           clockTime(left * (now - began_))));
}

} // namespace txs::cli
