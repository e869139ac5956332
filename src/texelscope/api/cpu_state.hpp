#pragma once

#include <algorithm>

#include <texelscope/cpu.hpp>

#include "calls.hpp"
#include "cpu/device.hpp"

namespace texelscope {

class CpuMask::State : public txs::device::Masks {
public:
    explicit State(Masks masks) : Masks(std::move(masks)) {}
};

struct Cpu::State {
    explicit State(const CpuOptions& options)
        : device({std::max(0, options.threads), options.timings ? &stages : nullptr}) {}

    template <typename Body> decltype(auto) call(Body&& body) {
        return txs::api::translatingErrors([&] { return body(device); });
    }

    txs::Timeline stages;
    txs::cpu::Device device;
};

} // namespace texelscope
