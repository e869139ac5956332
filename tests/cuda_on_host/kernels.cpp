#include "kernels.hpp"

#include <cstring>

#include "cuda/kernels/measure.hpp"
#include "cuda/kernels/paint.hpp"
#include "cuda/kernels/scenes.hpp"

namespace txs::on_host {
namespace {

/// A card promises nothing of the order of blocks, or of what shared memory starts with.
template <typename Job, typename Memory, void (&Body)(const Job&, unsigned, Memory&)>
void runBlocks(const void* bytes, unsigned blocks) {
    Job job;
    std::memcpy(&job, bytes, sizeof(job));
    static bool backwards = false;
    backwards = !backwards;
    for (unsigned turn = 0; turn < blocks; ++turn) {
        Memory memory;
        std::memset(static_cast<void*>(&memory), 0xA5, sizeof(memory));
        Body(job, backwards ? blocks - 1 - turn : turn, memory);
    }
}

} // namespace

Kernels kernelsFromSource(std::string_view ptx) {
    // NOLINTBEGIN(bugprone-macro-parentheses): they are names.
#define TXS_ON_HOST(kernel, Job, Memory, resident)                                                 \
    {#kernel, {sizeof(cuda::Job), runBlocks<cuda::Job, cuda::Memory, cuda::kernel>}},
    // NOLINTEND(bugprone-macro-parentheses)
    Kernels kernels{TXS_CUDA_KERNELS(TXS_ON_HOST)};
    std::erase_if(kernels, [ptx](const auto& entry) {
        const auto& [name, kernel] = entry;
        return ptx.find(" " + name + "_param_0[" + std::to_string(kernel.jobBytes) + "]") ==
               std::string_view::npos;
    });
    return kernels;
}

} // namespace txs::on_host
