#include <texelscope/cpu.hpp>

#include <algorithm>

#include "backend.hpp"
#include "cpu/device.hpp"

namespace texelscope {
namespace {

class CpuBackend final : public txs::api::Backend {
public:
    explicit CpuBackend(const CpuOptions& options)
        : State(Memory::Host), device_({.threads = std::max(0, options.threads),
                                        .timeline = options.timings ? &stages : nullptr,
                                        .cancelled = options.cancelled}) {}

    txs::device::Device& device() override { return device_; }

private:
    txs::cpu::Device device_;
};

} // namespace

Cpu::Cpu(const CpuOptions& options) : Device(std::make_shared<CpuBackend>(options)) {}

} // namespace texelscope
