#pragma once

#include <cstddef>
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

/// The kernels' source, as the host's compiler built it. One is left out unless the PTX has it too,
/// with a job of the same size.
Kernels kernelsFromSource(std::string_view ptx);

} // namespace txs::on_host
