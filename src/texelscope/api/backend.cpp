#include "backend.hpp"

#include <fmt/core.h>

namespace texelscope {

using namespace txs::api;

Strided Device::State::check(const View& view) {
    if (view.memory != Memory::Host && view.memory != own_) {
        throw txs::Error(view.memory == Memory::Cuda
                             ? "the view is in CUDA memory; give it to a Cuda"
                             : "the view is of a texture; give it to a Gpu");
    }
    return inspect(view);
}

txs::device::Device& Device::State::worker(std::initializer_list<const Strided*> views,
                                           const Needs& needs) {
    if (own_ == Memory::Host) {
        return device();
    }
    if (!needs.onlyOnHost.empty()) {
        return device().fallBack(fmt::format("kernel for {}", needs.onlyOnHost));
    }
    if (txs::device::Device& able = device().able(needs.can); &able != &device()) {
        return able;
    }
    for (const Strided* view : views) {
        if (!needs.anyType && !isKernelType(view->format().type)) {
            return device().fallBack(
                fmt::format("kernel for {} samples", toString(view->format().type)));
        }
        if (!view->onHost() && !takes(*view, needs.trueColors)) {
            return device().fallBack("kernel for this layout");
        }
    }
    return device();
}

txs::device::Frame Device::State::lend(const Strided&, Run) {
    throw std::logic_error("the CPU has no memory of its own");
}

void Device::State::store(txs::ImageView, txs::Reorder, const Strided&, std::size_t) {
    throw std::logic_error("the CPU has no memory of its own");
}

Image Device::State::allocate(const View& like) {
    MutableView frames;
    static_cast<Arrangement&>(frames) = like;
    return {frames, nullptr};
}

txs::device::Options Device::State::optionsFor(bool timings, const Fallback& fallback) {
    txs::device::Options options{.timeline = timings ? &stages : nullptr};
    if (fallback.host) {
        State& host = fallback.host->state();
        options.host = {host.shared_from_this(), &host.device()};
    }
    options.leaving = [hasHost = fallback.host.has_value(), notice = fallback.notice,
                       name = own_ == Memory::Cuda ? "card" : "GPU"](std::string_view what) {
        if (!hasHost) {
            throw txs::DeviceError(fmt::format(
                "the {} has no {}; use a Cpu, or name one as the fallback's host", name, what));
        }
        if (notice) {
            notice(fmt::format("the {} has no {}, so this call goes through the host, and waits",
                               name, what));
        }
    };
    return options;
}

std::vector<StageTiming> Device::takeTimings() {
    return state_->call([&] {
        state_->pollTimers();
        return toInstalled(state_->stages.takeEvents());
    });
}

} // namespace texelscope
