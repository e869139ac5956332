#include "cli/stage_log.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/job_options.hpp"
#include "engine/timing_report.hpp"
#include "io/file_ledger.hpp"

namespace txs::cli {
namespace {

constexpr std::size_t traceCapacity = 200'000;

} // namespace

Options deviceAndTimingOptions() {
    return joined(optionsOf(OptionGroup::Device),
                  {{"--timings", "", "Print the time of each stage to standard error"},
                   {"--trace", "FILE", "Write the stages as Chrome trace JSON"}});
}

Options threadsAndTimingOptions() {
    return without(deviceAndTimingOptions(), {"--device", "--texture-limit"});
}

StageLog::StageLog(const Arguments& arguments)
    : summary_(arguments.has("--timings")), tracePath_(arguments.text("--trace")),
      timeline_(tracePath_.empty() ? 0 : traceCapacity) {}

void StageLog::publish(const std::string& device) {
    if (!tracePath_.empty()) {
        const std::vector<StageEvent> events = timeline_.takeEvents();
        io::refuseIfRead(tracePath_);
        engine::writeTrace(tracePath_, events);
        if (events.size() == traceCapacity) {
            report(fmt::format("{}: holds the first {} stages only; --timings counts them all",
                               tracePath_, traceCapacity));
        }
    }
    if (summary_) {
        printDiagnostics(fmt::format("device: {}\nwall time: {:.3f} ms\n{}", device,
                                     nowSeconds() * 1e3,
                                     engine::summarizeTimings(timeline_.totals())));
    }
}

} // namespace txs::cli
