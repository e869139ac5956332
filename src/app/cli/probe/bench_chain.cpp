#include "cli/probe/bench_chain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <memory>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/job_options.hpp"
#include "cli/probe/samples.hpp"
#include "engine/passes/faults.hpp"
#include "engine/passes/passes.hpp"
#include "engine/passes/races.hpp"
#include "io/file.hpp"

namespace txs::cli {
namespace {

using Devices = std::vector<std::unique_ptr<device::Device>>;

/// One line of any part of the report.
struct ChainRow {
    std::string name{};
    engine::Route route{};
    engine::Times times{};
    double seconds = 0;
    /// 0 unless it is one pass.
    double bytesPerSecond = 0;
    std::string note{};

    static ChainRow of(std::string name, const engine::Route& route, const engine::Runs& runs,
                       std::string note = {}) {
        return {std::move(name), route, runs.totals(), runs.seconds(), 0, std::move(note)};
    }
};

class ChainReport {
public:
    ChainReport(const std::optional<engine::TableFormat>& format, double copyBandwidth)
        : copyBandwidth_(copyBandwidth) {
        if (format) {
            table_.emplace(*format, std::vector<std::string_view>{
                                        "kind", "name", "on", "device", "software", "runs",
                                        "median_ms", "spread", "gb_per_s", "share", "note"});
            print(table_->header());
        }
    }

    /// Only a person is told.
    void say(const std::string& lines) const { print(table_ ? "" : lines + "\n"); }

    void add(std::string_view kind, const std::vector<ChainRow>& rows) {
        std::size_t width = 12;
        for (const ChainRow& row : rows) {
            width = std::max(width, row.name.size());
        }
        const bool rated = std::ranges::any_of(rows, &ChainRow::bytesPerSecond);
        say(fmt::format("\n{:<{}}  {:<8} {:>10} {:>7}{}", kind, width, "on", "ms", "spread",
                        rated ? "     GB/s  of copy" : ""));
        for (const ChainRow& row : rows) {
            table_ ? write(kind, row) : say(forReading(row, width));
        }
    }

private:
    [[nodiscard]] std::string forReading(const ChainRow& row, std::size_t width) const {
        std::string line = fmt::format("{:<{}}  {:<8} ", row.name, width, row.route.name());
        line += row.times.each.empty() ? fmt::format("{:>10} {:>7}", "-", "-")
                                       : fmt::format("{:>10.3f} {:>6.0f}%", row.seconds * 1e3,
                                                     100 * row.times.spread());
        if (row.bytesPerSecond > 0) {
            line += fmt::format(" {:>8.2f} {:>7.0f}%", row.bytesPerSecond / 1e9,
                                100 * row.bytesPerSecond / copyBandwidth_);
        }
        return row.note.empty() ? line : line + "  " + row.note;
    }

    void write(std::string_view kind, const ChainRow& row) {
        const auto figure = [&](bool known, double value) {
            known ? table_->number(std::round(value * 1e6) / 1e6) : table_->blank();
        };
        const device::Info info = row.route.device->info();
        table_->text(kind).text(row.name).text(row.route.name()).text(info.name());
        table_->cell(info.software ? "true" : "false").integer(row.times.each.size());
        figure(!row.times.each.empty(), row.seconds * 1e3);
        figure(!row.times.each.empty(), row.times.spread());
        figure(row.bytesPerSecond > 0, row.bytesPerSecond / 1e9);
        figure(row.bytesPerSecond > 0, row.bytesPerSecond / copyBandwidth_);
        print(table_->text(row.note).take());
    }

    std::optional<engine::TableWriter> table_;
    double copyBandwidth_;
};

/// The one that is named or else each that opens, with GL first.
Devices openForChain(const engine::JobOptions& options, const engine::Job& job,
                     Timeline& timeline) {
    engine::DeviceRequest request = engine::deviceRequestOf(options);
    request.options.timeline = &timeline;
    Devices devices;
    const device::Kind* required = request.kind;
    if (required != nullptr) {
        devices.push_back(engine::openDevice(request, job).device);
    }
    for (const device::Kind& kind : engine::deviceKinds()) {
        if (options.device.kind != nullptr || &kind == required || !kind.can.filters ||
            (!kind.can.shaders && kind.mayExist != nullptr && !kind.mayExist())) {
            continue;
        }
        try {
            request.kind = &kind;
            devices.insert(kind.can.shaders ? devices.begin() : devices.end(),
                           engine::openDevice(request).device);
        } catch (const Error& error) {
            report(error.what());
        }
    }
    return devices;
}

std::vector<ChainRow> passLines(const engine::Specimen& specimen, const engine::Route& route,
                                const engine::Budget& budget) {
    const engine::Runs runs = engine::repeat(specimen.contender(), budget);
    std::vector<ChainRow> rows;
    for (const engine::PassRow& pass : engine::passRows(runs, specimen.chain().plans)) {
        rows.push_back({pass.name, route, pass.times.warm, pass.times.seconds(),
                        pass.times.bytesPerSecond(), pass.joined() ? "joined into one pass" : ""});
    }
    if (rows.size() > 1) {
        rows.push_back(ChainRow::of("all passes", route, runs));
    }
    return rows;
}

std::vector<ChainRow> stepLines(const engine::Specimen& specimen, const Devices& devices,
                                const engine::Budget& budget) {
    std::vector<engine::Route> routes;
    for (const auto& device : devices) {
        std::ranges::copy(engine::routesOf(*device), std::back_inserter(routes));
    }
    std::vector<ChainRow> rows;
    for (const engine::StepTable::Row& step : engine::timeSteps(specimen, routes, budget).rows) {
        for (std::size_t route = 0; route < routes.size(); ++route) {
            if (const std::optional<engine::Runs>& runs = step.runs[route]) {
                rows.push_back(ChainRow::of(step.name, routes[route], *runs,
                                            step.fastest() == route ? "fastest" : ""));
            }
        }
    }
    return rows;
}

void reportSweeps(const engine::Specimen& specimen, const engine::Route& route,
                  const engine::Budget& budget, ChainReport& output) {
    for (const engine::GroupSweep& sweep : engine::sweepWorkGroups(specimen.chain(), budget)) {
        std::vector<ChainRow> rows;
        for (const engine::GroupSweep::Row& size : sweep.rows) {
            const std::string name = sweep.name + " " + size.name();
            rows.push_back(size.outcome
                               ? ChainRow::of(name, route, size.outcome->after,
                                              rows.empty() ? "" : size.outcome->describe())
                               : ChainRow{.name = name, .route = route, .note = size.error});
        }
        if (rows.empty()) {
            report(sweep.conclusion());
            continue;
        }
        output.add("group", rows);
        output.say(sweep.conclusion());
    }
}

} // namespace

int benchChain(const Arguments& arguments, const BenchSettings& settings) {
    const engine::JobOptions options = jobOptions(arguments);
    const engine::Job job = engine::startJob(options);
    Arguments earlier = arguments;
    earlier.options["--filter"] = arguments.all("--against");
    const Recipe against = engine::startJob(jobOptions(earlier)).recipe;

    Image pixels;
    std::unique_ptr<io::ImageFile> file;
    engine::Picture picture;
    if (arguments.operands.empty()) {
        pixels = noiseImage(settings.format);
        picture = engine::Picture::of(pixels.view(), "noise");
    } else {
        const std::string& path = arguments.operands.front();
        file = io::openImage(path == "-" ? io::InputFile::standardInput() : io::InputFile(path),
                             options.read);
        picture = engine::readPicture(*file, 0, path, pixels);
    }

    Timeline timeline;
    engine::JobOptions both = options;
    std::ranges::copy(against.chain, std::back_inserter(both.recipe.chain));
    const Devices devices = openForChain(both, job, timeline);
    // A GPU would hold such samples as f32, which only a shader is worth.
    const bool wide =
        !isKernelType(picture.pixels.format.type) && !engine::hasShader(both.recipe.chain);
    device::Device& device = wide ? devices.front()->host() : *devices.front();
    const auto specimen = engine::Specimen::of(device, picture, job.recipe);
    if (arguments.has("--sweep") &&
        !engine::hasComputeShader(specimen.chain().plans, job.recipe.stage)) {
        throw UsageError("--sweep needs a shader that runs as a compute pass; drop it");
    }
    const engine::Route route{&device, job.recipe.stage};
    const auto budget = engine::Budget::exactly(static_cast<std::size_t>(settings.runs));
    const std::vector<ChainRow> passes = passLines(specimen, route, budget);

    const double copyBandwidth = device.copyBandwidth();
    ChainReport output(settings.table, copyBandwidth);
    for (const auto& each : devices) {
        output.say(engine::describeTimer(*each));
    }
    output.say(fmt::format("{}, {}; median of {} warm runs; a copy on {} moves {:.1f} GB/s",
                           picture.path, describe(picture.pixels.format), settings.runs,
                           device.info().kind, copyBandwidth / 1e9));
    output.add("pass", passes);
    output.add("step", stepLines(specimen, devices, budget));
    if (arguments.has("--sweep")) {
        reportSweeps(specimen, route, budget, output);
    }
    if (!against.chain.empty()) {
        const engine::Outcome outcome = engine::compareVersions(
            engine::Specimen::of(device, picture, against), specimen, budget);
        output.add("version", {ChainRow::of("against", route, outcome.before),
                               ChainRow::of("filter", route, outcome.after, outcome.describe())});
    }
    const std::vector<engine::Fault> faults = engine::findFaults(specimen.chain());
    for (const engine::Fault& fault : faults) {
        report(picture.path + ": " + fault.describe());
    }
    if (faults.empty() && engine::mayHaveFaults(specimen.chain().plans)) {
        output.say("\nNo fault was found in any pass.");
    }
    return faults.empty() ? exitDone : exitFailed;
}

} // namespace txs::cli
