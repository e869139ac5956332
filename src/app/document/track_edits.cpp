#include "document/track_edits.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/track.hpp"

namespace txs::document {
namespace {

void setKey(ShapeTrack& track, TrackKey key) {
    const auto at = std::ranges::lower_bound(track, key.frame, {}, &TrackKey::frame);
    if (at != track.end() && at->frame == key.frame) {
        *at = std::move(key);
    } else {
        track.insert(at, std::move(key));
    }
}

/// The frames on both sides get keys, so that they stay as they were.
void leaveOutFrame(ShapeTrack& track, std::size_t frame, FillRule rule) {
    const ShapeTrack before = track;
    for (std::size_t near = frame > 0 ? frame - 1 : 0; near <= frame + 1; ++near) {
        std::optional<Part> part = partOn(before, near, rule);
        if (part && (near == frame || std::ranges::count(before, near, &TrackKey::frame) == 0)) {
            setKey(track, {.frame = near, .part = std::move(*part), .outside = near == frame});
        }
    }
}

/// A track's own shape is that of its first frame.
Region withOwnShape(Region tracked) {
    if (std::optional<Region> first = onFrame(tracked, namedFrames(*tracked.frames).first)) {
        tracked.parts = std::move(first->parts);
    }
    return tracked;
}

} // namespace

Region withFrameEdited(const Region& tracked, Region edited) {
    const std::size_t frame = *edited.frames->only;
    const std::vector<Part> before = onFrame(tracked, frame)->parts;
    std::vector<Part> after = std::exchange(edited.parts, tracked.parts);
    edited.frames = tracked.frames;
    if (after == before) {
        return edited;
    }
    std::vector<ShapeTrack>& tracks = edited.frames.edit().tracks;
    const bool reshaped = after.size() == before.size();
    std::size_t index = 0;
    for (ShapeTrack& track : tracks) {
        if (!partOn(track, frame, tracked.rule)) {
            continue;
        }
        if (reshaped && after[index] != before[index]) {
            setKey(track, {.frame = frame, .part = after[index]});
        } else if (!reshaped && std::erase(after, before[index]) == 0) {
            leaveOutFrame(track, frame, tracked.rule);
        }
        ++index;
    }
    for (std::size_t added = 0; !reshaped && added < after.size(); ++added) {
        tracks.push_back({{.frame = frame, .part = after[added]},
                          {.frame = frame + 1, .part = after[added], .outside = true}});
    }
    return withOwnShape(std::move(edited));
}

std::vector<std::size_t> keyframesOf(const Region& region) {
    std::set<std::size_t> frames;
    for (const ShapeTrack& track : region.frames->tracks) {
        for (const TrackKey& key : track) {
            frames.insert(key.frame);
        }
    }
    return {frames.begin(), frames.end()};
}

Region withKeyframe(Region region, std::size_t frame) {
    std::vector<ShapeTrack>& tracks = region.frames.edit().tracks;
    if (tracks.empty()) {
        const std::size_t first =
            std::exchange(region.frames.edit().only, std::nullopt).value_or(0);
        for (const Part& part : region.parts) {
            tracks.push_back({{.frame = first, .part = part}});
        }
    }
    const bool there = onFrame(region, frame).has_value();
    for (ShapeTrack& track : tracks) {
        if (std::ranges::count(track, frame, &TrackKey::frame) > 0) {
            continue;
        }
        if (std::optional<Part> part = partOn(track, frame, region.rule)) {
            setKey(track, {.frame = frame, .part = std::move(*part)});
        } else if (!there) {
            const auto next = std::ranges::upper_bound(track, frame, {}, &TrackKey::frame);
            const TrackKey& nearest = next == track.begin() ? *next : next[-1];
            setKey(track, {.frame = frame, .part = nearest.part, .turn = nearest.turn});
        }
    }
    return tracks.empty() ? region : withOwnShape(std::move(region));
}

Region withoutKeyframe(Region region, std::size_t frame) {
    for (ShapeTrack& track : region.frames.edit().tracks) {
        std::erase_if(track, [&](const TrackKey& key) { return key.frame == frame; });
    }
    std::erase_if(region.frames.edit().tracks, [](const ShapeTrack& track) {
        return std::ranges::all_of(track, &TrackKey::outside);
    });
    return region.frames->tracks.empty() ? region : withOwnShape(std::move(region));
}

void replaceFrame(std::vector<Region>& all, std::size_t frame, std::vector<Region> now) {
    std::erase_if(all, [&](const Region& region) {
        return region.frames->tracks.empty() && region.frames->only == frame;
    });
    for (Region& region : all) {
        const std::optional<Region> here = onFrame(region, frame);
        const auto same =
            std::ranges::find_if(now, [&](const Region& other) { return other == here; });
        if (same != now.end()) {
            now.erase(same);
            continue;
        }
        if (region.frames->isEvery()) {
            for (const Part& part : region.parts) {
                region.frames.edit().tracks.push_back({{.part = part}});
            }
        }
        for (ShapeTrack& track : region.frames.edit().tracks) {
            leaveOutFrame(track, frame, region.rule);
        }
    }
    for (Region& region : now) {
        region.frames = FrameScope{.only = frame};
        all.push_back(std::move(region));
    }
}

} // namespace txs::document
