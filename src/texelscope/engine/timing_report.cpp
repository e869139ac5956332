#include "engine/timing_report.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/tables/table.hpp"
#include "io/file.hpp"

namespace txs::engine {
namespace {

std::string traceEvent(const StageEvent& event) {
    // The GPU works beside the thread that feeds it, so its passes get a track of their own.
    const int track = event.clock == Clock::Gpu ? 0 : event.thread;
    const std::string query =
        event.querySeconds ? fmt::format(R"(,"query_us":{:.3f})", *event.querySeconds * 1e6) : "";
    return fmt::format(R"({{"name":{},"ph":"X","ts":{:.3f},"dur":{:.3f},"pid":1,"tid":{},)"
                       R"("args":{{"clock":"{}","bytes":{}{}}}}})",
                       jsonString(event.name), event.start * 1e6, event.seconds * 1e6, track,
                       toString(event.clock), event.bytes, query);
}

} // namespace

void writeTrace(const std::string& path, std::span<const StageEvent> events) {
    std::string text = R"({"displayTimeUnit":"ms","traceEvents":[)";
    for (const StageEvent& event : events) {
        text.append(&event == events.data() ? "\n" : ",\n").append(traceEvent(event));
    }
    io::writeFile(path, text += "\n]}\n");
}

std::string summarizeTimings(std::span<const StageTotal> totals) {
    if (totals.empty()) {
        return "no stage ran\n";
    }
    std::size_t width = 5;
    double all = 0;
    const StageTotal* longest = totals.data();
    for (const StageTotal& total : totals) {
        width = std::max(width, total.name.size());
        all += total.seconds;
        longest = total.seconds > longest->seconds ? &total : longest;
    }
    std::string text = fmt::format("{:<{}}  clock {:>9} {:>11} {:>10} {:>8}\n", "stage", width,
                                   "runs", "total ms", "each ms", "GB/s");
    for (const StageTotal& total : totals) {
        const double gigabytes = static_cast<double>(total.bytes) / 1e9;
        const bool hasRate = total.bytes > 0 && total.seconds > 0;
        text += fmt::format("{:<{}}  {:<5} {:>9} {:>11.3f} {:>10.3f} {:>8}\n", total.name, width,
                            toString(total.clock), total.runs, total.seconds * 1e3,
                            total.seconds * 1e3 / static_cast<double>(total.runs),
                            hasRate ? fmt::format("{:.2f}", gigabytes / total.seconds) : "-");
    }
    if (std::any_of(totals.begin(), totals.end(),
                    [](const StageTotal& total) { return total.falseQueries; })) {
        text += "fence: wall time between fences, as this driver's timer queries are false\n";
    }
    return text + fmt::format("{} dominates, with {:.0f}% of the time in all stages\n",
                              longest->name, all > 0 ? 100 * longest->seconds / all : 100.0);
}

} // namespace txs::engine
