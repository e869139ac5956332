// Modules and launches. CUDA_ON_HOST_RUN says what a module runs: the kernels' `source`, which is
// the default and the quickest; their `ptx`; or that with a line of `counts` for each launch.

#include <cstdlib>
#include <stdexcept>

#include <fmt/core.h>

#include "counts.hpp"
#include "cuda/kernels/jobs.hpp"
#include "kernels.hpp"
#include "ptx/program.hpp"
#include "state.hpp"

using namespace txs::on_host;

struct CUmod_st {
    CUcontext context = nullptr;
    Kernels kernels{};
};

struct CUfunc_st {
    CUcontext context = nullptr;
    CUmodule module = nullptr;
    Kernel kernel{};
};

namespace {

Handles<CUmod_st>& modules() {
    return lasting<Handles<CUmod_st>>();
}
Handles<CUfunc_st>& functions() {
    return lasting<Handles<CUfunc_st>>();
}

bool isCurrent(CUmodule module) {
    return modules().has(module) && module->context == currentContext();
}

Kernels kernelsFromPtx(std::string_view text, bool printing) {
    Kernels kernels;
    for (ptx::Program& parsed : ptx::parse(text)) {
        const auto program = std::make_shared<const ptx::Program>(std::move(parsed));
        const auto run = [program, printing](const void* job, unsigned blocks) {
            const ptx::Tally tally = ptx::launch(*program, job, blocks);
            lasting<Counts>().warpInstructions += tally.warpInstructions;
            lasting<Counts>().repeatedJobReads += tally.repeatedJobReads;
            if (printing) {
                fmt::print(stderr,
                           "{}: {} blocks, {} warp instructions, {} barriers, {} repeated reads of "
                           "the job\n",
                           program->name, blocks, tally.warpInstructions, tally.barriers,
                           tally.repeatedJobReads);
            }
        };
        kernels[program->name] = {program->jobBytes, run};
    }
    return kernels;
}

Kernels kernelsOf(std::string_view text) {
    const char* chosen = std::getenv("CUDA_ON_HOST_RUN");
    const std::string_view way = chosen != nullptr ? chosen : "source";
    if (way != "source" && way != "ptx" && way != "counts") {
        throw std::runtime_error("CUDA_ON_HOST_RUN must be source, ptx or counts");
    }
    return way == "source" ? kernelsFromSource(text) : kernelsFromPtx(text, way == "counts");
}

/// As on a card, a fault is reported by a later call, and the context can do no more.
void runOrRuin(const CUfunc_st& function, const std::string& job, unsigned blocks) {
    try {
        if (!modules().has(function.module)) {
            throw std::runtime_error("a module was unloaded before its kernel had run");
        }
        function.kernel.run(job.data(), blocks);
    } catch (const std::runtime_error& fault) {
        if (!function.context->ruined) {
            explain(launchFailed, fault.what());
        }
        function.context->ruined = true;
    }
}

} // namespace

void txs::on_host::destroyModulesOf(CUcontext context) {
    modules().destroyAllOf(context);
    functions().destroyAllOf(context);
}

DRIVER_FUNCTION cuModuleLoadData(CUmodule* module, const void* text) {
    return outsideCapture([&] {
        ++lasting<Counts>().modulesLoaded;
        try {
            return give(module, modules().add(
                                    {currentContext(), kernelsOf(static_cast<const char*>(text))}));
        } catch (const std::runtime_error& error) {
            explain(invalidPtx, error.what());
            return invalidPtx;
        }
    });
}

DRIVER_FUNCTION cuModuleUnload(CUmodule module) {
    return inContext([&] { return isCurrent(module) ? modules().destroy(module) : invalidHandle; });
}

DRIVER_FUNCTION cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return inContext([&] {
        if (!isCurrent(module)) {
            return invalidHandle;
        }
        const auto found = module->kernels.find(name);
        return found == module->kernels.end()
                   ? notFound
                   : give(function, functions().add({module->context, module, found->second}));
    });
}

DRIVER_FUNCTION cuLaunchKernel(CUfunction function, unsigned blocks, unsigned gridY, unsigned gridZ,
                               unsigned threads, unsigned blockY, unsigned blockZ, unsigned shared,
                               CUstream stream, void** parameters, void**) {
    return inContext([&] {
        if (!functions().has(function) || !isCurrent(function->module)) {
            return invalidHandle;
        }
        if (blocks == 0 || blocks > INT32_MAX || threads != txs::cuda::blockThreads ||
            gridY * gridZ * blockY * blockZ != 1 || shared != 0) {
            return invalidValue;
        }
        ++lasting<Counts>().launches;
        const std::string job(static_cast<const char*>(parameters[0]), function->kernel.jobBytes);
        return enqueue(stream, [=] { runOrRuin(*function, job, blocks); });
    });
}
