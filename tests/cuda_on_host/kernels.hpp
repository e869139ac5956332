#pragma once

#include <cstddef>
#include <string_view>

struct CUfunc_st {
    std::string_view name;
    std::size_t jobBytes;
    void (*run)(const void* job, unsigned blocks);
};

namespace txs::on_host {

/// Null if there is none.
CUfunc_st* findKernel(std::string_view name);

} // namespace txs::on_host
