#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/object_spec.hpp"
#include "core/region.hpp"
#include "device/device.hpp"
#include "engine/objects/plane.hpp"
#include "engine/picture/picture.hpp"

namespace txs::engine {

/// The one that the spec names. Throws Error if there is none.
int channelOf(const ObjectSpec& spec, const Picture& frame);

/// Finds objects in one channel of one frame. It blurs and counts once, so that trying another
/// level costs one pass. The frame's pixels and the device must outlive it. One thread uses it at a
/// time.
class ObjectFinder {
public:
    /// Takes `channel` and `sigma` from the spec. Throws Error if there is no such channel.
    ObjectFinder(const Picture& frame, const ObjectSpec& spec, device::Device& device);

    /// Whether the spec has the same channel and blur, as those given to the calls below must.
    [[nodiscard]] bool suits(const ObjectSpec& spec) const;
    /// Of the samples that the level is set against.
    const LevelHistogram& histogram();
    double level(const ObjectSpec& spec);
    /// Bitmaps, named from 1 in the order of their first pixels. Throws Error past
    /// limits::objectsInFrame.
    std::vector<Region> find(const ObjectSpec& spec);
    /// The one that holds a pixel, whatever its size and however many others there are.
    std::optional<Region> pick(const ObjectSpec& spec, int x, int y);

private:
    SpanMask foreground(const ObjectSpec& spec, bool limited);

    /// The host, so that every device finds the same objects.
    device::Device& host_;
    ObjectSpec prepared_;
    /// The plane lies in one of these, unless it is the frame's own.
    device::Frame blurred_;
    Image floats_;
    Plane plane_;
    std::optional<LevelHistogram> histogram_;
};

/// The same pixels as rings along their edges, under the `center` rule, which can be edited.
Region outlined(const Region& object);

} // namespace txs::engine
