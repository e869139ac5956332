#include "cuda/kind.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "cuda/device.hpp"

namespace txs::cuda {
namespace {

// The driver numbers its fastest card 0.
std::unique_ptr<device::Device> openCard(std::optional<int> number,
                                         const device::Options& options) {
    const CpuStage stage(options.timeline, StageKind::Compile, 0, "(CUDA start-up)");
    return std::make_unique<Device>(options,
                                    Context::primary(Driver::system(), number.value_or(0)));
}

/// Most machines have no such driver, and need no message about it.
std::vector<device::Listing> listCards() {
    std::vector<device::Listing> listings;
    if (!Driver::isInstalled()) {
        return listings;
    }
    const Driver& driver = Driver::system();
    for (int number = 0, count = driver.countCards(); number < count; ++number) {
        const Card card = driver.card(number);
        listings.push_back(
            {card.obstacle.empty()
                 ? fmt::format("{}; CUDA {}; compute capability {:.1f}; {} MiB", card.name,
                               driver.version(), card.capability / 10.0, card.bytes >> 20)
                 : "not usable: " + card.obstacle,
             card.obstacle.empty()});
    }
    return listings;
}

/// The second is that of WSL.
bool cardMayExist() {
    std::error_code ignored;
    return std::filesystem::exists("/dev/nvidiactl", ignored) ||
           std::filesystem::exists("/dev/dxg", ignored);
}

} // namespace

// It has no estimate, so `auto` never takes it: no card has yet been timed against the CPU, on
// frames that start in files.
device::Kind kind() {
    return {.name = "cuda",
            .can = Device::abilities,
            .numbered = true,
            .open = openCard,
            .list = listCards,
            .mayExist = cardMayExist};
}

} // namespace txs::cuda
