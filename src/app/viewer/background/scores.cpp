#include "viewer/background/scores.hpp"

#include <cmath>

#include "core/span_algebra.hpp"
#include "engine/picture/frame_regions.hpp"
#include "viewer/background/batch_task.hpp"
#include "viewer/background/cached.hpp"

namespace txs::viewer {
namespace {

using PixelSets = std::vector<std::shared_ptr<const SpanMask>>;

FrameScore::Masks masksOnScreen(const PixelSets& sets, Size size, gl::Device& screen) {
    std::vector<Region> shapes;
    for (const auto& pixels : sets) {
        shapes.push_back({.parts = {{.bitmap = pixels}}});
    }
    FrameScore::Masks masks;
    const device::Masks drawn = screen.rasterize(shapes, size);
    for (const device::Mask& mask : drawn.each()) {
        masks.push_back(gl::Device::texturesOf(mask));
    }
    return masks;
}

/// Returns the pixels of those that have no partner.
PixelSets noteSide(const std::vector<MatchedRegion>& side, std::vector<Rect>& bounds) {
    PixelSets alone;
    for (const MatchedRegion& region : side) {
        bounds.push_back(region.pixels->bounds());
        if (!region.partner) {
            alone.push_back(region.pixels);
        }
    }
    return alone;
}

} // namespace

engine::MatchedFrame matchFrame(const ScoreSubject& subject, const Frame& frame,
                                device::Device& host) {
    const std::shared_ptr<io::RegionSource> found = subject.found->get();
    engine::Notices unsaid({});
    return engine::FrameScorer(subject.spec, *found).match(frame.format().size(), [&](auto& side) {
        return engine::regionsOn(frame, side, host, unsaid);
    });
}

FrameScore scoreFrame(const ScoreSubject& subject, const Frame& frame, device::Device& host,
                      gl::Device& screen) {
    FrameScore score{frame.position};
    const Size size = frame.pixels.format.size();
    try {
        score.matched = matchFrame(subject, frame, host);
    } catch (const Error& error) {
        score.error = error.what();
        return score;
    }
    const Matching& matching = score.matched.matching;
    std::vector<SpanMask> differences;
    for (const MatchedRegion& region : matching.truth) {
        if (region.partner) {
            differences.push_back(
                differing(*region.pixels, *matching.found[*region.partner].pixels));
        }
    }
    score.missed = masksOnScreen(noteSide(matching.truth, score.trueBounds), size, screen);
    score.invented = masksOnScreen(noteSide(matching.found, score.foundBounds), size, screen);
    score.differing = masksOnScreen({share(unite(differences))}, size, screen);
    return score;
}

std::string SetScores::run(const ScoreSubject& subject, engine::Job job, device::Device& device,
                           Task& task) {
    job.regions = subject.found->get();
    job.table = engine::TableSpec{};
    engine::OverlapSpec spec = subject.spec;
    spec.scored = [this](engine::Position at, const MatchCounts& counts) {
        const std::lock_guard lock(mutex_);
        counts_.try_emplace({at.input, at.frame}, counts);
    };
    return runAsTask(job, task, {}, [&](const engine::BatchObserver& observer) {
        return engine::overlapInputs(spec, job, device, observer);
    });
}

void SetScores::correct(engine::Position position, const MatchCounts& counts) {
    const std::lock_guard lock(mutex_);
    counts_[{position.input, position.frame}] = counts;
}

std::size_t SetScores::frames() const {
    const std::lock_guard lock(mutex_);
    return counts_.size();
}

std::vector<double> SetScores::f1s(std::vector<engine::Position>& positions) const {
    const std::lock_guard lock(mutex_);
    std::vector<double> all;
    positions.clear();
    for (const auto& [at, counts] : counts_) {
        positions.push_back({at.first, at.second});
        all.push_back(counts.f1());
    }
    return all;
}

double SetScores::f1At(engine::Position position) const {
    const std::lock_guard lock(mutex_);
    const auto found = counts_.find({position.input, position.frame});
    return found != counts_.end() ? found->second.f1() : std::nan("");
}

MatchCounts SetScores::total() const {
    const std::lock_guard lock(mutex_);
    MatchCounts all;
    for (const auto& [at, counts] : counts_) {
        all += counts;
    }
    return all;
}

} // namespace txs::viewer
