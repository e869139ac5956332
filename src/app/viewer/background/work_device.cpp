#include "viewer/background/work_device.hpp"

#include <fmt/core.h>

#include "engine/devices.hpp"
#include "gl/device.hpp"
#include "gl/plumbing/errors.hpp"

namespace txs::viewer {
namespace {

const device::Kind& displayKind() {
    return engine::firstKindThatCan({.shaders = true});
}

} // namespace

const device::Kind& WorkDevice::kind() const {
    return other != nullptr ? *other : displayKind();
}

std::string WorkDevice::name() const {
    return kind().name + (number ? fmt::format(":{}", *number) : "");
}

device::Abilities WorkDevice::can() const {
    return kind().can;
}

void WorkDevice::checkCanRun(const FilterChain& chain) const {
    if (const device::Abilities needed = engine::abilitiesFor(chain); !can().covers(needed)) {
        throw Error(fmt::format("the {} device has no {}; choose {} as the device under Filters",
                                name(), can().filters ? "shaders" : "filters", displayKind().name));
    }
}

const std::vector<WorkDevice>& workDevices() {
    static const std::vector<WorkDevice> all = [] {
        std::vector<WorkDevice> found(1);
        for (const device::Kind& kind : engine::deviceKinds()) {
            if (&kind != &displayKind() && (kind.mayExist == nullptr || kind.mayExist())) {
                found.push_back({&kind});
            }
        }
        return found;
    }();
    return all;
}

DeviceOpener hostOpener(int threads) {
    return [threads] { return engine::deviceKinds().front().open(std::nullopt, {threads}); };
}

DeviceOpener openerOf(const WorkDevice& choice, const device::Options& given,
                      const std::function<SharedContext()>& shareContext) {
    const device::Options options = engine::withHost(choice.kind(), given);
    if (choice.other != nullptr) {
        return [choice, options] { return choice.other->open(choice.number, options); };
    }
    return [options, context = shareContext()] {
        return std::make_unique<gl::Device>(options, [&] {
            std::shared_ptr<void> current = context();
            gl::enableDebugOutput();
            return current;
        });
    };
}

} // namespace txs::viewer
