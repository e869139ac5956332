#include "finders/nuclei/mask_samples.hpp"

#include <algorithm>
#include <numeric>

namespace txs::finders {

void MaskSamples::layOut(const SpanMask& mask) {
    spans_ = mask.spans;
    starts_.clear();
    rows_.assign(static_cast<std::size_t>(spans_.back().y - spans_.front().y) + 2, 0);
    std::size_t total = 0;
    for (const Span& span : spans_) {
        starts_.push_back(total);
        total += static_cast<std::size_t>(span.end - span.begin);
        ++rows_[static_cast<std::size_t>(span.y - spans_.front().y) + 1];
    }
    std::partial_sum(rows_.begin(), rows_.end(), rows_.begin());
    for (std::vector<float>& values : values_) {
        values.resize(total);
    }
}

void MaskSamples::fill(const Patches& patches, const Rect& area) {
    const auto first =
        std::ranges::partition_point(spans_, [&](const Span& above) { return above.y < area.y; });
    for (auto at = static_cast<std::size_t>(first - spans_.begin());
         at < spans_.size() && spans_[at].y < area.bottom(); ++at) {
        const Span& span = spans_[at];
        const Span part{span.y, std::max(span.begin, area.x), std::min(span.end, area.right())};
        for (std::size_t plane = 0; part.begin < part.end && plane < patches.size(); ++plane) {
            std::ranges::copy(patches[plane].floats(part),
                              values_[plane].data() + starts_[at] + (part.begin - span.begin));
        }
    }
}

const float* MaskSamples::at(std::size_t plane, int x, int y) const {
    const auto row = static_cast<std::size_t>(y - spans_.front().y);
    const auto span =
        std::partition_point(spans_.begin() + rows_[row], spans_.begin() + rows_[row + 1] - 1,
                             [x](const Span& left) { return left.end <= x; });
    return values_[plane].data() + starts_[static_cast<std::size_t>(span - spans_.begin())] +
           (x - span->begin);
}

void forEachWithSamples(
    const Plane& plane, std::span<const SpanMask> masks,
    const std::function<MaskSamples::Patches(const Rect& area)>& read,
    const std::function<void(std::size_t, const MaskSamples&, Watershed&)>& task) {
    ThreadPool& pool = plane.host().pool();
    const Rect frame = Rect::of(plane.size());
    if (plane.held() != nullptr) {
        const MaskSamples::Patches whole = read(frame);
        const std::size_t shares =
            std::min(masks.size(), 4 * static_cast<std::size_t>(pool.threads()));
        pool.forEach(shares, [&](std::size_t share) {
            MaskSamples samples;
            Watershed watershed;
            for (std::size_t index = masks.size() * share / shares;
                 index < masks.size() * (share + 1) / shares; ++index) {
                samples.layOut(masks[index]);
                samples.fill(whole, frame);
                task(index, samples, watershed);
            }
        });
        return;
    }
    // A mask that reaches further past the tile of its first pixel is read in parts of its own.
    constexpr int overhang = 256;
    struct Batch {
        std::vector<std::size_t> members{};
        Rect box{};
        std::vector<std::size_t> sprawling{};
    };
    const Tiling tiling = plane.tiling();
    std::vector<Batch> batches(tiling.count());
    for (std::size_t index = 0; index < masks.size(); ++index) {
        const Span& first = masks[index].spans.front();
        const std::size_t tile = tiling.over({first.begin, first.y, 1, 1}).front();
        const Rect box = masks[index].bounds();
        if (Batch& batch = batches[tile]; intersect(box, tiling.at(tile).grown(overhang)) == box) {
            batch.members.push_back(index);
            batch.box = enclose(batch.box, box);
        } else {
            batch.sprawling.push_back(index);
        }
    }
    pool.forEach(batches.size(), [&](std::size_t tile) {
        const Batch& batch = batches[tile];
        MaskSamples samples;
        Watershed watershed;
        const MaskSamples::Patches shared =
            batch.members.empty() ? MaskSamples::Patches() : read(batch.box);
        for (const std::size_t index : batch.members) {
            samples.layOut(masks[index]);
            samples.fill(shared, batch.box);
            task(index, samples, watershed);
        }
        for (const std::size_t index : batch.sprawling) {
            samples.layOut(masks[index]);
            for (const std::size_t other : tiling.over(masks[index].bounds())) {
                if (const Rect part = masks[index].clipped(tiling.at(other)).bounds();
                    !part.empty()) {
                    samples.fill(read(part), part);
                }
            }
            task(index, samples, watershed);
        }
    });
}

} // namespace txs::finders
