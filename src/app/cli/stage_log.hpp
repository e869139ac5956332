#pragma once

#include <string>

#include "cli/command.hpp"
#include "core/timeline.hpp"

namespace txs::cli {

/// The device options, --timings and --trace.
Options deviceAndTimingOptions();
/// The same, for work that is done on the CPU alone.
Options threadsAndTimingOptions();

/// Serves --timings and --trace.
class StageLog {
public:
    explicit StageLog(const Arguments& arguments);

    /// Null if neither was asked for, so that nothing is timed.
    [[nodiscard]] Timeline* timeline() {
        return summary_ || !tracePath_.empty() ? &timeline_ : nullptr;
    }
    void publish(const std::string& device);

private:
    bool summary_;
    std::string tracePath_;
    Timeline timeline_;
};

} // namespace txs::cli
