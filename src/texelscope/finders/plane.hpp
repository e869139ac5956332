#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/tiling.hpp"
#include "finders/patch.hpp"

namespace txs::finders {

/// Equal bins, from the least sample to the greatest. Empty if no sample is finite.
struct LevelHistogram {
    std::vector<std::uint64_t> counts{};
    /// The level that stands for the first bin, and the step to the next.
    double first = 0;
    double step = 1;
    /// Each bin holds one value.
    bool exact = true;

    [[nodiscard]] double levelOf(std::size_t bin) const {
        return first + static_cast<double>(bin) * step;
    }
};

/// Makes samples from those around them, in the same way at every place.
struct LocalStep {
    /// It is given a window, of which only the part that was asked for need come out right.
    std::function<Patch(const Patch& window)> make{};
    int reach = 0;
    /// Windows start at multiples of this.
    int period = 1;
    SampleType type = SampleType::F32;

    [[nodiscard]] Rect windowFor(const Rect& area, Size frame) const;
};

/// One channel in which objects are sought, on the host, so that every device finds the same. It
/// is held in memory, or else each patch is made when it is asked for. Either way it is worked
/// through in tiles, on which no result may depend. Threads may share all but `histogram`.
class Plane {
public:
    using Read = std::function<Patch(const Rect& area)>;
    /// What Tiling::suiting needs to know of a source.
    struct Layout {
        Size block{};
        int margin = 0;
        std::uint64_t mostPixels = 0;
    };
    enum class Gaps : std::uint8_t { Widen, Stay };

    /// Of a whole frame. The device outlives it.
    Plane(device::Device& host, Patch whole);
    Plane(device::Device& host, Size size, SampleType type, Layout layout, Read read);

    [[nodiscard]] device::Device& host() const { return *host_; }
    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] SampleType type() const { return type_; }
    /// Null unless it is in memory.
    [[nodiscard]] const Patch* held() const { return held_.get(); }
    /// Null where all of it is searched.
    [[nodiscard]] const SpanMask* inside() const { return inside_.get(); }
    /// A contrast that is too faint to be an object's, or 0 if the samples' unit does not tell.
    [[nodiscard]] double faint() const { return faint_; }
    void setFaint(double contrast) { faint_ = contrast; }
    [[nodiscard]] Patch read(const Rect& area) const;

    /// Only those pixels are searched.
    [[nodiscard]] Plane within(std::optional<SpanMask> inside) const;
    /// A part as a frame of its own, in memory, all of which is searched.
    [[nodiscard]] Plane part(const Rect& area) const;
    [[nodiscard]] Plane after(LocalStep step) const;
    /// After a filter that keeps its size. Unless they `Stay`, a result that read a gap is one.
    [[nodiscard]] Plane filtered(const FilterStep& step, Gaps gaps = Gaps::Widen) const;
    /// The same values as f32, times a factor.
    [[nodiscard]] Plane inFloats(float factor = 1) const;

    /// The pixels of an area that are inside and not missing, and the samples around them.
    struct Searched {
        Rect area{};
        SpanMask pixels{};
        /// Nothing is read if no pixel is inside.
        Patch samples{};

        /// For floats.
        template <typename Take> void eachFinite(const Take& take) const {
            for (const Span& span : pixels.spans) {
                for (const float sample : samples.floats(span)) {
                    if (std::isfinite(sample)) {
                        take(sample);
                    }
                }
            }
        }
    };
    [[nodiscard]] Searched searched(const Rect& area) const;

    [[nodiscard]] Tiling tiling() const;
    /// Those that may have pixels inside, in the order that suits the file.
    [[nodiscard]] std::vector<Rect> tiles() const;
    /// Calls `make(searched)` on the pool for each tile that has such pixels, and then `take` with
    /// each result in turn.
    template <typename Make, typename Take> void eachTile(const Make& make, const Take& take) const;
    /// The union of a mask for each such tile.
    [[nodiscard]] SpanMask joined(const std::function<SpanMask(const Searched&)>& maskOf) const;

    /// The searched pixels that are above the level or, with `dark`, at or below it.
    [[nodiscard]] SpanMask threshold(double level, bool dark = false) const;
    /// The gaps among the pixels inside. It reads nothing unless an earlier reading has met one.
    [[nodiscard]] SpanMask gapsMet() const;
    /// Of the searched pixels, made once. A bin for each value where they are whole numbers under
    /// 65,536 apart. Or else 256 bins, which their centres stand for.
    const LevelHistogram& histogram();

private:
    [[nodiscard]] Patch assembled(const Rect& area) const;

    device::Device* host_;
    Size size_;
    SampleType type_;
    double faint_ = 0;
    std::shared_ptr<const Patch> held_;
    Layout layout_;
    Read read_;
    std::shared_ptr<std::atomic<bool>> metGaps_;
    std::shared_ptr<const SpanMask> inside_;
    std::shared_ptr<const LevelHistogram> histogram_;
};

template <typename Make, typename Take>
void Plane::eachTile(const Make& make, const Take& take) const {
    using Made = std::optional<std::invoke_result_t<Make, const Searched&>>;
    const std::vector<Rect> areas = tiles();
    makeInWaves<int>(
        host_->pool(), areas.size(),
        [&](std::size_t index, int&) {
            const Searched tile = searched(areas[index]);
            return tile.pixels.spans.empty() ? Made() : Made(make(tile));
        },
        [&](std::span<Made> wave) {
            for (Made& made : wave) {
                if (made) {
                    take(std::move(*made));
                }
            }
        });
}

/// The masks lie in different tiles.
SpanMask joinedAtSeams(std::vector<SpanMask> masks);

} // namespace txs::finders
