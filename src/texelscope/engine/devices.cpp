#include "engine/devices.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/thread_pool.hpp"
#include "filters/catalogue.hpp"
#include "io/file_ledger.hpp"

// The list is written in cmake/parts.cmake.
#define DEVICE(name)                                                                               \
    namespace txs::name {                                                                          \
    device::Kind kind();                                                                           \
    }
#include "device_list.inc"
#undef DEVICE

namespace txs::engine {

std::span<const device::Kind> deviceKinds() {
    static const std::vector kinds{
#define DEVICE(name) name::kind(),
#include "device_list.inc"
#undef DEVICE
    };
    return kinds;
}

namespace {

/// Takes the first readable input as typical.
std::optional<device::Workload> workloadOf(const Job& job, int threads) {
    io::ReadOptions quiet = job.read;
    quiet.warn = [](const std::string&) {};
    for (std::size_t input = 0; input < std::min<std::size_t>(job.inputs->size(), 8); ++input) {
        const std::string path = job.inputs->path(input);
        try {
            // A pipe can be read only once.
            if (io::fileStatus(path).kind == io::FileKind::File) {
                const io::ImageInfo info = io::openImage(path, quiet)->info();
                return device::Workload{info.format,
                                        static_cast<double>(info.frames * job.inputs->size()),
                                        filters::plan(job.recipe.chain, info.format),
                                        job.images.has_value(), ThreadPool(threads).threads()};
            }
        } catch (const Error&) {
            continue; // The batch reports it in its turn.
        }
    }
    return std::nullopt;
}

ChosenDevice openKind(const device::Kind& kind, const DeviceRequest& request, std::string reason) {
    device::Options options = withHost(kind, request.options);
    options.byName = request.kind != nullptr && request.reason == DeviceRequest::asAsked;
    return {kind.open(request.number, options),
            static_cast<std::size_t>(&kind - deviceKinds().data()), std::move(reason)};
}

ChosenDevice openFastest(const DeviceRequest& request, const Job& job,
                         const device::Abilities& needed) {
    const device::Kind& host = deviceKinds().front();
    const auto stay = [&](const std::string& why) {
        return openKind(host, request, "auto: " + why);
    };
    if (job.recipe.chain.empty() || !job.inputs) {
        return stay("with no filter, the CPU is done before an upload would be");
    }
    const auto rivals = deviceKinds().subspan(1);
    const auto rival = std::ranges::find_if(rivals, [&](const device::Kind& kind) {
        return kind.can.covers(needed) && kind.estimate != nullptr && kind.mayExist();
    });
    if (rival == rivals.end()) {
        return stay("no hardware GPU, and software GL is slower");
    }
    const std::optional<device::Workload> workload = workloadOf(job, request.options.threads);
    if (!workload) {
        return stay("the size of the job is unknown");
    }
    const double here = host.estimate(*workload);
    const double there = rival->estimate(*workload);
    const std::string estimates =
        fmt::format("estimated {:.2g} s on the CPU, and {:.2g} s on {} with start-up and upload",
                    here, there, rival->name);
    if (here <= there) {
        return stay(estimates);
    }
    try {
        ChosenDevice chosen = openKind(*rival, request, "auto: " + estimates);
        const device::Info info = chosen.device->info();
        return info.software ? stay(info.model + " is a software driver, which is slower")
                             : std::move(chosen);
    } catch (const Error& error) {
        return stay(error.what());
    }
}

} // namespace

device::Options withHost(const device::Kind& kind, device::Options options) {
    const device::Kind& host = deviceKinds().front();
    options.host = nullptr;
    if (kind.name != host.name) {
        options.host = host.open(std::nullopt, options);
    }
    return options;
}

const device::Kind* findDeviceKind(std::string_view name) {
    const auto found = std::ranges::find(deviceKinds(), name, &device::Kind::name);
    return found != deviceKinds().end() ? &*found : nullptr;
}

const device::Kind& firstKindThatCan(const device::Abilities& needed) {
    const auto found = std::ranges::find_if(
        deviceKinds(), [&](const device::Kind& kind) { return kind.can.covers(needed); });
    return found != deviceKinds().end()
               ? *found
               : throw UsageError("this needs GL, which this build lacks; use the command");
}

std::string listDeviceNames() {
    std::string names;
    for (const device::Kind& kind : deviceKinds()) {
        names += ", " + kind.name + (kind.numbered ? ", " + kind.name + ":N" : "");
    }
    const std::size_t last = names.rfind(',');
    return (last > 0 ? names.replace(last, 1, " or") : names).substr(2);
}

device::Abilities abilitiesFor(const FilterChain& chain) {
    return {.filters = std::ranges::any_of(chain, &FilterStep::enabled),
            .shaders = hasShader(chain)};
}

ChosenDevice openDevice(const DeviceRequest& request, const Job& job) {
    device::Abilities needed = abilitiesFor(job.recipe.chain);
    needed.sumMethods = job.table && job.table->sum.method != SumMethod::Reduce;
    if (job.table) {
        const device::Abilities forColumns = measures::abilitiesFor(job.table->figures());
        needed.tallies = forColumns.tallies;
        needed.moments = forColumns.moments;
    }
    const device::Kind& able = firstKindThatCan(needed);
    if (request.kind == nullptr) {
        return &able == deviceKinds().data()
                   ? openFastest(request, job, needed)
                   : openKind(able, request, "auto: this job needs " + able.name);
    }
    if (const std::string_view lacked = request.kind->can.lacking(needed); !lacked.empty()) {
        device::refuse(request.kind->name, lacked, able.name);
    }
    return openKind(*request.kind, request, request.reason);
}

} // namespace txs::engine
