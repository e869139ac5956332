#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/job_options.hpp"
#include "cli/output_options.hpp"
#include "cli/probe/bench_cases.hpp"
#include "cli/probe/bench_chain.hpp"
#include "cli/probe/samples.hpp"
#include "core/error.hpp"
#include "engine/passes/repeat.hpp"

namespace txs::cli {
namespace {

struct BenchTiming {
    Clock clock = Clock::Cpu;
    double median = 0;
    /// The distance between the quartiles, as a share of the median.
    double spread = 0;
    /// 0 where moving bytes is not the work.
    double bytesPerSecond = 0;
};

BenchTiming timeCase(const BenchCase& test, device::Device& device, int runs) {
    BenchTiming timing;
    engine::Times times;
    std::uint64_t bytes = test.bytes;
    const auto work = [&] {
        const double start = nowSeconds();
        test.run();
        device.finish();
        times.each.push_back((nowSeconds() - start) / std::max(test.queuedCalls, 1));
    };
    engine::Runs all =
        engine::repeat({&device, work}, engine::Budget::exactly(static_cast<std::size_t>(runs)));
    // The first run compiles and allocates.
    times.each.erase(times.each.begin());
    if (test.stage) {
        std::erase_if(all.stages, [&](const auto& stage) { return stage.kind != test.stage; });
        times = all.totals();
        for (const engine::StageTimes& stage : all.stages) {
            bytes += stage.bytes;
            timing.clock = stage.clock;
        }
    }
    timing.median = times.median();
    timing.spread = times.spread();
    timing.bytesPerSecond = timing.median > 0 ? static_cast<double>(bytes) / timing.median : 0;
    return timing;
}

class BenchReport {
public:
    explicit BenchReport(const BenchSettings& settings) : settings_(settings) {
        if (settings.table) {
            table_.emplace(*settings.table,
                           std::vector<std::string_view>{
                               "device", "software", "image", "case", "clock", "runs", "median_ms",
                               "spread", "gb_per_s", "share", "share_of", "reference_gb_per_s"});
        }
    }

    void beginDevice(const device::Info& info, double copyBandwidth) {
        const bool first = device_.empty();
        device_ = info.name();
        software_ = info.software;
        if (table_) {
            print(first ? table_->header() : "");
            return;
        }
        print(fmt::format("{}{}{}\n{}, median of {} runs; a copy moves {:.1f} GB/s\n"
                          "{:<42} {:>10} {:>7} {:>8}  {:<15} clock\n",
                          first ? "" : "\n", device_, software_ ? ": software, not a GPU" : "",
                          describe(settings_.format), settings_.runs, copyBandwidth / 1e9, "case",
                          "ms", "spread", "GB/s", "share"));
    }

    void add(const BenchCase& test, const BenchTiming& timing, std::string_view against,
             double reference) {
        const double rate = timing.bytesPerSecond;
        if (!table_) {
            print(fmt::format(
                "{:<42} {:>10.4f} {:>6.0f}% {:>8}  {:<15} {}\n", test.name, timing.median * 1e3,
                timing.spread * 100, rate > 0 ? fmt::format("{:.1f}", rate / 1e9) : "-",
                rate > 0 ? fmt::format("{:>3.0f}% of {}", rate / reference * 100, against) : "  -",
                toString(timing.clock)));
            return;
        }
        const auto rounded = [](double value) { return std::round(value * 1e6) / 1e6; };
        table_->text(device_).cell(software_ ? "true" : "false").text(describe(settings_.format));
        table_->text(test.name).text(toString(timing.clock)).number(settings_.runs);
        table_->number(rounded(timing.median * 1e3)).number(rounded(timing.spread));
        if (rate > 0) {
            table_->number(rounded(rate / 1e9)).number(rounded(rate / reference));
        } else {
            table_->blank().blank();
        }
        print(table_->text(against).number(rounded(reference / 1e9)).take());
    }

private:
    const BenchSettings& settings_;
    std::optional<engine::TableWriter> table_;
    std::string device_;
    bool software_ = false;
};

BenchSettings benchSettings(const Arguments& arguments) {
    const Size size = arguments.size("--size").value_or(Size{3840, 3160});
    if (static_cast<std::uint64_t>(size.area()) > limits::defaultMaxPixels ||
        std::max(size.width, size.height) >= limits::coordinate) {
        arguments.reject("--size", "at most 2^30 pixels, with sides under 262144");
    }
    const std::size_t type = arguments.choice("--type", {"u8", "u16", "f32"}).value_or(0);
    BenchSettings settings{.format = {size.width, size.height,
                                      arguments.integer("--channels", 3, 1, 4),
                                      static_cast<SampleType>(type)},
                           .runs = arguments.integer("--runs", 9, 1, 10'000),
                           .only = arguments.text("--only")};
    if (arguments.choice("--format", {"table", "csv", "jsonl"}).value_or(0) != 0) {
        settings.table = tableFormat(arguments);
    }
    return settings;
}

/// `auto` means every device that works.
std::vector<engine::DeviceRequest> benchDevices(engine::DeviceRequest request) {
    if (request.kind != nullptr) {
        return {request};
    }
    std::vector<engine::DeviceRequest> requests;
    for (const device::Kind& kind : engine::deviceKinds()) {
        try {
            request.kind = &kind;
            request.number = 0;
            for (const device::Listing& listing : kind.list()) {
                if (listing.usable) {
                    requests.push_back(request);
                }
                ++*request.number;
            }
        } catch (const Error& error) {
            report(error.what());
        }
    }
    return requests;
}

int runBench(const Arguments& arguments) {
    const BenchSettings settings = benchSettings(arguments);
    if (arguments.has("--filter")) {
        arguments.forbidTogether("--filter", "--only");
        for (const char* noise : {"--size", "--type", "--channels"}) {
            if (arguments.has(noise) && !arguments.operands.empty()) {
                throw UsageError(fmt::format("{} is for noise; drop it or the image", noise));
            }
        }
        return benchChain(arguments, settings);
    }
    if (!arguments.operands.empty() || arguments.has("--against") || arguments.has("--sweep") ||
        arguments.has("--stage")) {
        throw UsageError("-f is missing, which an image, --against, --sweep and --stage go with");
    }
    const std::vector<engine::DeviceRequest> devices = benchDevices(deviceRequest(arguments));
    const Image image = noiseImage(settings.format);
    BenchReport output(settings);
    bool ranAny = false;
    for (engine::DeviceRequest request : devices) {
        Timeline timeline;
        request.options.timeline = &timeline;
        const std::unique_ptr<device::Device> device = engine::openDevice(request).device;
        double copyBandwidth = 0;
        for (const BenchCase& test : benchCases(*device, image.view())) {
            if (test.name.find(settings.only) == std::string::npos) {
                continue;
            }
            if (copyBandwidth == 0) {
                copyBandwidth = device->copyBandwidth();
                output.beginDevice(device->info(), copyBandwidth);
            }
            const double uploads =
                test.stage || test.queuedCalls > 0 ? 0 : device->uploadBandwidth();
            output.add(test, timeCase(test, *device, settings.runs),
                       uploads > 0 ? "upload" : "copy", uploads > 0 ? uploads : copyBandwidth);
            ranAny = true;
        }
    }
    if (!ranAny) {
        arguments.reject("--only", "part of a case's name, such as filter, sum or fill");
    }
    return exitDone;
}

} // namespace

Command benchCommand() {
    Options device = optionsOf(OptionGroup::Device);
    device.front().help = engine::listDeviceNames() + " (default: every device)";
    return {
        .name = "bench",
        .summary = "Time this machine's devices, or time and check each pass of a chain",
        .usage = "[-f SPEC... [IMAGE]] [--device DEVICE] [OPTION...]",
        .details =
            "It prints the median, the spread, GB/s, the share of the device's own "
            "copy bandwidth, and the clock. With -f it times each pass on the image's first "
            "frame, then each step as fragment, as compute and on the CPU. It exits with 1 if "
            "a pass leaves pixels unwritten, makes NaN or infinity, or is not repeatable.",
        .example = "texelscope bench --size 1920x1080 --only sum",
        .options = {{{"--size", "WxH", "The size of the image (default 3840x3160)"},
                     offering({"u8", "u16", "f32"}, {"--type", "TYPE", "u8 (default), u16 or f32"}),
                     {"--channels", "N", "1 to 4 (default 3)"},
                     {"--runs", "N", "Timed runs of each case, after one untimed (default 9)"},
                     {"--only", "TEXT", "Run the cases whose names hold this"},
                     offering({"table", "csv", "jsonl"},
                              {"--format", "FORMAT", "table (default), csv or jsonl"})},
                    joined(optionsOf(OptionGroup::Chain),
                           {{"--against", "SPEC",
                             "An earlier chain, repeated likewise: is -f faster, and are its "
                             "pixels the same?",
                             "", true},
                            {"--sweep", "", "Time each compute shader at other work-group sizes"}}),
                    device},
        .mostOperands = 1,
        .run = runBench};
}

} // namespace txs::cli
