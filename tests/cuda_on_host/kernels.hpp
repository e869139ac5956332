#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace txs::on_host {

struct Kernel {
    /// Of its one parameter.
    std::size_t jobBytes = 0;
    /// Throws std::runtime_error for a fault.
    std::function<void(const void* job, unsigned blocks)> run{};
};

using Kernels = std::map<std::string, Kernel, std::less<>>;

/// A card promises nothing of the order of blocks, or of what shared memory starts with.
template <typename Job, typename Memory, auto Body, auto... More>
void runBlocks(const void* bytes, unsigned blocks) {
    Job job;
    std::memcpy(&job, bytes, sizeof(job));
    static bool backwards = false;
    backwards = !backwards;
    for (unsigned turn = 0; turn < blocks; ++turn) {
        Memory memory;
        std::memset(static_cast<void*>(&memory), 0xA5, sizeof(memory));
        Body(job, backwards ? blocks - 1 - turn : turn, memory, More...);
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): they are names.
#define TXS_ON_HOST(kernel, Job, Memory, resident)                                                 \
    {#kernel, {sizeof(cuda::Job), runBlocks<cuda::Job, cuda::Memory, cuda::kernel>}},
// NOLINTEND(bugprone-macro-parentheses)

Kernels pointKernels();
Kernels entryKernels();

/// The kernels' source, as the host's compiler built it. One is left out unless the PTX has it too,
/// with a job of the same size.
Kernels kernelsFromSource(std::string_view ptx);

} // namespace txs::on_host
