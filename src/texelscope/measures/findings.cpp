#include "measures/findings.hpp"

#include <algorithm>
#include <functional>
#include <memory>

#include "cpu/device.hpp"
#include "device/trip.hpp"

namespace txs::measures {
namespace {

/// Findings, of which some parts may be on their way.
class Gathering {
public:
    explicit Gathering(Findings known) : known_(std::move(known)) {}

    template <typename Part> void add(Part Findings::*member, device::Pending<Part> part) {
        if (part.immediate()) {
            known_.*member = std::move(part).get();
            return;
        }
        ready_.emplace_back([part] { return part.ready(); });
        collect_.emplace_back([part, member](Findings& into) { into.*member = part.get(); });
    }

    device::Pending<Findings> pending() && {
        if (collect_.empty()) {
            return std::move(known_);
        }
        return {[ready = std::move(ready_)] {
                    return std::ranges::all_of(ready, [](const auto& ask) { return ask(); });
                },
                [known = std::move(known_), collect = std::move(collect_)] {
                    Findings all = known;
                    for (const auto& collectPart : collect) {
                        collectPart(all);
                    }
                    return all;
                }};
    }

private:
    Findings known_;
    std::vector<std::function<bool()>> ready_;
    std::vector<std::function<void(Findings&)>> collect_;
};

std::vector<Contour> contoursOf(device::Device& device, const device::Masks& masks) {
    if (!device.info().onHost) {
        device::Device& host = device.fallBack("perimeters or hulls");
        return contoursOf(host, device::transfer(device, masks, host));
    }
    std::vector<Contour> contours(masks.each().size());
    device.pool().forEach(contours.size(), [&](std::size_t index) {
        contours[index] = Contour::of(cpu::Device::pixelsOf(masks.each()[index]));
    });
    return contours;
}

} // namespace

device::Abilities abilitiesFor(const Columns& columns) {
    return {.tallies = columns.needsTally() && !columns.needs(Need::Values),
            .moments = columns.needs(Need::Moments)};
}

device::Pending<Findings> measure(device::Device& device, const device::Frame& frame,
                                  const device::Masks* masks, const Columns& columns,
                                  const device::Masks* onHost) {
    Gathering found(
        {.regionCount = masks != nullptr ? masks->each().size() : 1, .format = frame.format()});
    if (columns.needsTotals()) {
        found.add(&Findings::statistics,
                  masks != nullptr
                      ? device.measure(frame, *masks)
                      : device.measure(frame, columns.detail()).then([](Statistics whole) {
                            return std::vector<Statistics>{std::move(whole)};
                        }));
    }
    if (columns.needs(Need::Values)) {
        found.add<std::vector<Tallies>>(&Findings::tallies,
                                        device.countValues(frame, masks, columns.fractions()));
    } else if (columns.needsTally()) {
        found.add(&Findings::tallies, device.tally(frame, masks, columns.fractions()));
    }
    if (columns.needs(Need::Moments)) {
        found.add<std::vector<Moments>>(
            &Findings::moments, masks != nullptr ? device.moments(*masks)
                                                 : std::vector{Moments::of(frame.format().size())});
    }
    if (columns.needs(Need::Contour)) {
        found.add<std::vector<Contour>>(
            &Findings::contours,
            masks == nullptr
                ? std::vector{Contour::of(SpanMask().complement(frame.format().size()))}
            : onHost != nullptr ? contoursOf(device.host(), *onHost)
                                : contoursOf(device, *masks));
    }
    return std::move(found).pending();
}

} // namespace txs::measures
