// Modules and launches.

#include <stdexcept>

#include "counts.hpp"
#include "cuda/kernels/jobs.hpp"
#include "kernels.hpp"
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
        return give(module, modules().add({currentContext(),
                                           kernelsFromSource(static_cast<const char*>(text))}));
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
        const std::string job(static_cast<const char*>(parameters[0]), function->kernel.jobBytes);
        return enqueue(stream, [=] { runOrRuin(*function, job, blocks); });
    });
}
