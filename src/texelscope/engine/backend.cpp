#include "engine/backend.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/device_estimate.hpp"
#include "engine/gl_thread.hpp"
#include "engine/posix_files.hpp"
#include "filters/catalogue.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

bool runsOnGlOnly(const Job& job) {
    return hasShader(job.recipe.chain) || (job.table && job.table->sum.method != SumMethod::Reduce);
}

/// Takes the first readable input as typical.
std::optional<DeviceEstimate> estimateJob(const Job& job, int threads) {
    io::ReadOptions quiet = job.read;
    quiet.warn = [](const std::string&) {};
    for (std::size_t input = 0; input < std::min<std::size_t>(job.inputs->size(), 8); ++input) {
        const std::string path = job.inputs->path(input);
        try {
            // A pipe can be read only once.
            if (fileStatus(path).kind == FileKind::File) {
                const io::ImageInfo info = io::openImage(path, quiet)->info();
                return estimateDevices(
                    info.format, static_cast<double>(info.frames * job.inputs->size()),
                    filters::plan(job.recipe.chain, info.format), job.images.has_value(), threads);
            }
        } catch (const Error&) {
            continue; // The batch reports it in its turn.
        }
    }
    return std::nullopt;
}

std::unique_ptr<GlThread> startGl(const DeviceRequest& request) {
    return std::make_unique<GlThread>(
        request.index,
        gl::DeviceOptions{.timeline = request.timeline, .textureLimit = request.textureLimit});
}

} // namespace

Backend::Backend(const DeviceRequest& request, const Job& job)
    : pool_(request.threads), timeline_(request.timeline), reason_(request.reason) {
    if (request.kind == DeviceKind::Gl) {
        gl_ = startGl(request);
    } else if (request.kind == DeviceKind::Auto) {
        choose(request, job);
    }
}

Backend::~Backend() = default;

void Backend::choose(const DeviceRequest& request, const Job& job) {
    if (runsOnGlOnly(job)) {
        gl_ = startGl(request);
        reason_ = "auto: this job runs on GL only";
        return;
    }
    if (job.recipe.chain.empty() || !job.inputs) {
        reason_ = "auto: with no filter, the CPU is done before an upload would be";
        return;
    }
    if (!gl::hardwareMayExist()) {
        reason_ = "auto: no hardware GPU, and software GL is slower";
        return;
    }
    const std::optional<DeviceEstimate> estimate = estimateJob(job, pool_.threads());
    if (!estimate) {
        reason_ = "auto: the size of the job is unknown";
        return;
    }
    reason_ = fmt::format("auto: estimated {:.2g} s on the CPU, and {:.2g} s on GL with start-up "
                          "and upload",
                          estimate->cpuSeconds, estimate->glSeconds);
    if (estimate->cpuSeconds <= estimate->glSeconds) {
        return;
    }
    try {
        gl_ = startGl(request);
    } catch (const Error& error) {
        reason_ = fmt::format("auto: {}", error.what());
    }
    if (gl_ && gl_->driver().software) {
        reason_ = fmt::format("auto: {} is software GL, which is slower", gl_->driver().renderer);
        gl_.reset();
    }
}

std::string Backend::name() const {
    if (gl_) {
        return "gl, " + gl_->driver().renderer;
    }
    return "cpu, " + io::counted(static_cast<std::size_t>(pool_.threads()), "thread");
}

void Backend::withProcessor(const std::function<void(Processor&)>& work) {
    if (!gl_) {
        work(*makeCpuProcessor(pool_, timeline_));
        return;
    }
    gl_->call([&](gl::Device& device) {
        work(*makeGlProcessor(device));
        device.finish();
    });
}

} // namespace txs::engine
