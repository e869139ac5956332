#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/object_spec.hpp"
#include "core/region.hpp"
#include "engine/picture/picture.hpp"
#include "finders/plane.hpp"

namespace txs::engine {

/// Throws UsageError for a step that is wrong, moves pixels or is a shader.
void checkPreparation(const FilterChain& chain);

/// The picture in which objects are sought: the frame as the chain leaves it, on the host. It reads
/// any image that a step names and lacks. It is valid while the frame is.
std::shared_ptr<const Picture> prepared(const Picture& frame, FilterChain chain,
                                        device::Device& device);

/// The one that the spec names. Throws Error if there is none.
int channelOf(const ObjectSpec& spec, const Picture& frame);

/// Finds objects in one channel of one prepared picture. It counts once, so that trying another
/// level costs one pass. A picture with `windows` is worked through in tiles by each call, which
/// may throw Cancelled. The picture's pixels and the device must outlive it. One thread uses it at
/// a time.
class ObjectFinder {
public:
    /// Takes the channel and the blur from the spec. With `inside`, it looks only at those pixels.
    /// Throws Error if there is no such channel.
    ObjectFinder(const Picture& picture, const ObjectSpec& spec, device::Device& device,
                 std::optional<SpanMask> inside = {});

    /// Whether the spec has the same channel and blur, as those given to the calls below must.
    [[nodiscard]] bool suits(const ObjectSpec& spec) const;
    [[nodiscard]] const std::optional<SpanMask>& inside() const { return inside_; }
    /// Of the samples that a level is set against.
    const finders::LevelHistogram& histogram() { return plane_.histogram(); }
    /// Nothing for a finder that has no one level.
    std::optional<double> level(const ObjectSpec& spec);
    /// Bitmaps, named from 1 in the order of their first pixels. Throws Error if they are
    /// too many.
    std::vector<Region> find(const ObjectSpec& spec);
    /// The one that holds a pixel, whatever its size and however many others there are.
    std::optional<Region> pick(const ObjectSpec& spec, int x, int y);

private:
    std::string channel_;
    double blur_;
    std::optional<SpanMask> inside_;
    /// The part of the picture that the plane covers.
    Rect area_;
    finders::Plane plane_;
};

/// The same pixels as rings along their edges, under the `center` rule, which can be edited.
Region outlined(const Region& object);

} // namespace txs::engine
