#include "document/profile.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace txs::document {
namespace {

/// The entry for that stage, which is added in the order of the trip if it is new.
template <typename Entry> Entry& entryFor(std::vector<Entry>& stages, const StageEvent& event) {
    const std::string name = event.kind == StageKind::Compile ? stageName(event.kind) : event.name;
    auto found = std::find_if(stages.begin(), stages.end(), [&](const Entry& stage) {
        return stage.name == name || stage.kind > event.kind;
    });
    if (found == stages.end() || found->name != name) {
        found = stages.insert(found, Entry{.kind = event.kind, .name = name});
    }
    return *found;
}

/// One event for each stage: tiles and slices are added up, and so is every compile.
std::vector<StageEvent> stageTotals(std::span<const StageEvent> run) {
    std::vector<StageEvent> totals;
    for (const StageEvent& event : run) {
        StageEvent& total = entryFor(totals, event);
        total.clock = event.clock;
        total.seconds += event.seconds;
        total.bytes += event.bytes;
        if (event.querySeconds) {
            total.querySeconds = total.querySeconds.value_or(0) + *event.querySeconds;
        }
    }
    return totals;
}

double warmSeconds(const std::vector<StageSummary>& stages, StageKind first, StageKind last) {
    double total = 0;
    for (const StageSummary& stage : stages) {
        total += stage.kind >= first && stage.kind <= last ? stage.median : 0;
    }
    return total;
}

std::string dominantStage(const std::vector<StageSummary>& stages) {
    const StageSummary& top = *std::max_element(
        stages.begin(), stages.end(), [](auto& a, auto& b) { return a.median < b.median; });
    const double total = warmSeconds(stages, StageKind::Decode, StageKind::Encode);
    return fmt::format("\"{}\" dominates: {} of a warm trip of {} ({:.0f}%).", top.name,
                       formatSeconds(top.median), formatSeconds(total), 100 * top.median / total);
}

void compareDevices(const Profile& profile, std::vector<std::string>& lines) {
    const auto passes = [](const std::vector<StageSummary>& stages) {
        return warmSeconds(stages, StageKind::Mask, StageKind::Reduce);
    };
    const double gl = passes(profile.gl);
    const double cpu = passes(profile.cpu);
    const double transfers = warmSeconds(profile.gl, StageKind::Upload, StageKind::Download) - gl;
    const bool wins = gl + transfers < cpu;
    lines.push_back(fmt::format("The round trip {} the CPU: {} to upload, run and download, "
                                "against {} on the CPU.",
                                wins ? "beats" : "loses to", formatSeconds(gl + transfers),
                                formatSeconds(cpu)));
    if (wins) {
        lines.emplace_back("It pays from the first pass.");
    } else if (gl < cpu) {
        lines.push_back(fmt::format("It would win after {:.0f} such passes with the image "
                                    "resident, as each saves {} and the transfers cost {}.",
                                    std::floor(transfers / (cpu - gl)) + 1, formatSeconds(cpu - gl),
                                    formatSeconds(transfers)));
    } else {
        lines.push_back(fmt::format("No number of resident passes would win: the passes alone "
                                    "take {}.",
                                    formatSeconds(gl)));
    }
}

} // namespace

std::string formatSeconds(double seconds) {
    const auto [value, unit] = seconds >= 1      ? std::pair{seconds, "s"}
                               : seconds >= 1e-3 ? std::pair{seconds * 1e3, "ms"}
                                                 : std::pair{seconds * 1e6, "µs"};
    const int decimals = value >= 100 || seconds < 1e-3 ? 0 : value >= 10 ? 1 : 2;
    return fmt::format("{:.{}f} {}", value, decimals, unit);
}

double percentile(std::vector<double> values, double share) {
    if (values.empty()) {
        return 0;
    }
    std::sort(values.begin(), values.end());
    const double rank = std::ceil(share * static_cast<double>(values.size()));
    return values[static_cast<std::size_t>(std::max(rank, 1.0)) - 1];
}

double StageHistory::median() const {
    return percentile({seconds.begin(), seconds.end()}, 0.5);
}

void recordRun(std::vector<StageHistory>& history, std::span<const StageEvent> run) {
    constexpr std::size_t kept = 16;
    for (const StageEvent& total : stageTotals(run)) {
        StageHistory& stage = entryFor(history, total);
        stage.querySeconds = total.querySeconds;
        stage.seconds.push_back(total.seconds);
        if (stage.seconds.size() > kept) {
            stage.seconds.pop_front();
        }
    }
}

double StageSummary::bytesPerSecond() const {
    return median > 0 ? static_cast<double>(bytes) / median : 0;
}

std::vector<StageSummary> summarize(std::span<const std::vector<StageEvent>> runs) {
    struct Samples {
        StageKind kind{};
        std::string name{};
        StageSummary summary{};
        std::vector<double> warm{};
    };
    std::vector<Samples> stages;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (const StageEvent& total : stageTotals(runs[run])) {
            Samples& stage = entryFor(stages, total);
            stage.summary.clock = total.clock;
            stage.summary.bytes = total.bytes;
            if (run == 0) {
                stage.summary.first = total.seconds;
            } else {
                stage.warm.push_back(total.seconds);
            }
        }
    }
    std::vector<StageSummary> summaries;
    for (Samples& stage : stages) {
        stage.warm.resize(runs.size() - 1);
        stage.summary.kind = stage.kind;
        stage.summary.name = stage.name;
        stage.summary.median = percentile(stage.warm, 0.5);
        stage.summary.p95 = percentile(stage.warm, 0.95);
        summaries.push_back(stage.summary);
    }
    return summaries;
}

std::vector<std::string> verdict(const Profile& profile) {
    if (profile.gl.empty()) {
        return {};
    }
    std::vector<std::string> lines{dominantStage(profile.gl)};
    if (profile.cpu.empty()) {
        lines.emplace_back("A shader runs on GL only, so there is no CPU time to compare with.");
    } else {
        compareDevices(profile, lines);
    }
    for (const StageSummary& stage : profile.gl) {
        if (stage.kind == StageKind::Compile) {
            lines.push_back(
                fmt::format("The first run also spent {} compiling, which is paid once.",
                            formatSeconds(stage.first)));
        }
    }
    if (profile.software) {
        lines.emplace_back("This GL driver is software on the CPU, so none of this says what a "
                           "graphics card would do.");
    }
    return lines;
}

std::string report(const Profile& profile) {
    std::string text = fmt::format("{}, {} runs, copy bandwidth {:.1f} GB/s\n", profile.renderer,
                                   profile.runs, profile.copyBytesPerSecond / 1e9);
    text += "device\tstage\tclock\tfirst ms\tmedian ms\tp95 ms\tGB/s\n";
    for (const auto* stages : {&profile.gl, &profile.cpu}) {
        for (const StageSummary& stage : *stages) {
            text += fmt::format("{}\t{}\t{}\t{:.3f}\t{:.3f}\t{:.3f}\t{:.2f}\n",
                                stages == &profile.gl ? "gl" : "cpu", stage.name,
                                toString(stage.clock), stage.first * 1e3, stage.median * 1e3,
                                stage.p95 * 1e3, stage.bytesPerSecond() / 1e9);
        }
    }
    for (const std::string& line : verdict(profile)) {
        text += line + '\n';
    }
    return text;
}

} // namespace txs::document
