#include "kernels.hpp"

#include "cuda/kernels/masks.hpp"
#include "cuda/kernels/measure.hpp"
#include "cuda/kernels/paint.hpp"
#include "cuda/kernels/scenes.hpp"

namespace txs::on_host {

Kernels kernelsFromSource(std::string_view ptx) {
    Kernels kernels{TXS_CUDA_KERNELS(TXS_ON_HOST) TXS_MASK_KERNELS(TXS_ON_HOST)};
    kernels.merge(pointKernels());
    kernels.merge(entryKernels());
    std::erase_if(kernels, [ptx](const auto& entry) {
        const auto& [name, kernel] = entry;
        return ptx.find(" " + name + "_param_0[" + std::to_string(kernel.jobBytes) + "]") ==
               std::string_view::npos;
    });
    return kernels;
}

} // namespace txs::on_host
