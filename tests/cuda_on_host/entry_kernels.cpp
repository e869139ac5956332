#include "cuda/kernels/filters.hpp"
#include "kernels.hpp"
#include "translated/all.hpp"

namespace txs::cuda {
TXS_ALL_ENTRIES(TXS_ENTRY_FUNCTION)
}

txs::on_host::Kernels txs::on_host::entryKernels() {
#define TXS_ONE_ON_HOST(name, function, Kind, grey)                                                \
    {name,                                                                                         \
     {sizeof(cuda::FilterJob),                                                                     \
      runBlocks<cuda::FilterJob, cuda::glsl::Kind##Memory, cuda::function, grey>}},
#define TXS_BOTH_ON_HOST(file, entry, Kind)                                                        \
    TXS_ONE_ON_HOST(#file "_" #entry "OfGrey", file##_##entry, Kind, true)                         \
    TXS_ONE_ON_HOST(#file "_" #entry "OfColor", file##_##entry, Kind, false)
    return {TXS_ALL_ENTRIES(TXS_BOTH_ON_HOST)};
}
