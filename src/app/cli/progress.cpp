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

ProgressLine::ProgressLine(const engine::InputList& inputs, engine::Position start)
    : inputs_(inputs), start_(start), startShare_(inputsBefore(start, 0)),
      terminal_(isTerminal(standardError)), began_(nowSeconds()), shown_(began_) {}

ProgressLine::~ProgressLine() {
    clearStatus();
}

void ProgressLine::update(const engine::BatchProgress& progress) {
    const engine::Position& next = progress.next;
    const double done = next.member > 0
                            ? inputsBefore(next, 0) + progress.archiveShare
                            : inputsBefore(next, progress.stackFrames) + progress.writtenShare;
    if (start_.member > 0) {
        startShare_ = done;
        start_ = {};
    } else if (next.input == start_.input && start_.frame > 0) {
        startShare_ = inputsBefore(start_, progress.stackFrames);
    }
    const double now = nowSeconds();
    if (!terminal_ || now - shown_ < 0.1 || done <= startShare_ || next.input == inputs_.size()) {
        return;
    }
    shown_ = now;
    std::string line;
    if (inputs_.hasArchives()) {
        line += fmt::format("{} files, ", progress.inputsDone);
    } else if (inputs_.size() > 1) {
        line += fmt::format("{} of {} files, ", next.input, inputs_.size());
    }
    if (progress.stackFrames > 0) {
        line += fmt::format("{} of {} frames, ", progress.next.frame, progress.stackFrames);
    }
    const double rate = static_cast<double>(progress.framesDone) / (now - began_);
    const double left = (static_cast<double>(inputs_.size()) - done) / (done - startShare_);
    line += progress.writtenShare > 0 ? fmt::format("{:.0f}%", 100 * progress.writtenShare)
                                      : fmt::format("{:.{}f} frames/s", rate, rate < 10 ? 1 : 0);
    showStatus(fmt::format("{}, {} left", line, clockTime(left * (now - began_))));
}

} // namespace txs::cli
