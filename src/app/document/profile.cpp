#include "document/profile.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace txs::document {
namespace {

using engine::formatSeconds;
using engine::StageTimes;

std::string dominantStage(const engine::Runs& runs) {
    const StageTimes& top = *std::ranges::max_element(runs.stages, {}, &StageTimes::seconds);
    return fmt::format("\"{}\" dominates: {} of a warm trip of {} ({:.0f}%).", top.name,
                       formatSeconds(top.seconds()), formatSeconds(runs.seconds()),
                       100 * top.seconds() / runs.seconds());
}

void compareDevices(const Profile& profile, std::vector<std::string>& lines) {
    const double gl = profile.gl.seconds(StageKind::Mask, StageKind::Reduce);
    const double cpu = profile.cpu.seconds(StageKind::Mask, StageKind::Reduce);
    const double transfers = profile.gl.seconds(StageKind::Upload, StageKind::Download) - gl;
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

std::vector<std::string> verdict(const Profile& profile) {
    if (profile.gl.stages.empty()) {
        return {};
    }
    std::vector<std::string> lines{dominantStage(profile.gl)};
    if (profile.cpu.stages.empty()) {
        lines.emplace_back("A shader runs on GL only, so there is no CPU time to compare with.");
    } else {
        compareDevices(profile, lines);
    }
    for (const StageTimes& stage : profile.gl.stages) {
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
                                   profile.gl.count, profile.copyBytesPerSecond / 1e9);
    text += "device\tstage\tclock\tfirst ms\tmedian ms\tp95 ms\tGB/s\n";
    for (const auto* runs : {&profile.gl, &profile.cpu}) {
        for (const StageTimes& stage : runs->stages) {
            text += fmt::format("{}\t{}\t{}\t{:.3f}\t{:.3f}\t{:.3f}\t{:.2f}\n",
                                runs == &profile.gl ? "gl" : "cpu", stage.name,
                                toString(stage.clock), stage.first * 1e3, stage.seconds() * 1e3,
                                stage.warm.quantile(0.95) * 1e3, stage.bytesPerSecond() / 1e9);
        }
    }
    for (const std::string& line : verdict(profile)) {
        text += line + '\n';
    }
    return text;
}

} // namespace txs::document
