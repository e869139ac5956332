#include "io/regions/framed_draft.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/parse_number.hpp"
#include "core/track.hpp"
#include "io/paths.hpp"
#include "io/regions/matching.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

std::string_view lastDigitsOf(std::string_view image) {
    const std::string_view stem = stemOf(image);
    return stem.substr(stem.find_last_not_of("0123456789") + 1);
}

} // namespace

std::string frameName(std::size_t frame) {
    return fmt::format("frame_{:06}", frame);
}

std::optional<std::size_t> frameNamed(std::string_view image) {
    const std::optional<std::size_t> frame = frameNumber(parseNumber(lastDigitsOf(image)));
    return frame && sameWord(stemOf(image), frameName(*frame)) ? frame : std::nullopt;
}

FramedDraft::FramedDraft(const Draft& draft, const RegionOptions& options)
    : draft_(draft), options_(options), bare_{.imageSize = draft.imageSize,
                                              .imagePath = draft.imagePath,
                                              .normalized = draft.normalized,
                                              .from = draft.from,
                                              .recipe = draft.recipe} {
    std::size_t place = 0;
    const auto note = [&](const FrameScope& scope) {
        names_ = scope.namedFromOne ? Draft::FrameNames::FromOne : names_;
        (scope.only && scope.tracks.empty() ? byFrame_[*scope.only] : lasting_).push_back(place++);
        if (scope.isEvery()) {
            return;
        }
        const auto [first, last] = namedFrames(scope);
        const bool ends = !scope.tracks.empty() && scope.tracks[0].back().outside && last > first;
        first_ = std::min(first_, first);
        last_ = std::max(last_, last - (ends ? 1 : 0));
    };
    for (const Region& region : draft.regions) {
        note(*region.frames);
    }
    for (const Mark& mark : draft.marks) {
        note(*mark.frames);
    }
}

void FramedDraft::notice(std::once_flag& once, const std::string& line) const {
    if (options_.notice) {
        std::call_once(once, options_.notice, draft_.from.file + ": " + line);
    }
}

std::optional<std::size_t> FramedDraft::frameOf(const RegionTarget& target, bool ownImage) {
    using Names = Draft::FrameNames;
    const std::string& image = target.imagePath;
    if (target.frames <= 1 && !ownImage) {
        if (const std::optional<std::size_t> frame = frameNamed(image)) {
            return frame;
        }
        const std::optional<std::size_t> number = frameNumber(parseNumber(lastDigitsOf(image)));
        if (target.frames == 1 && number > 0 && names_ == Names::FromOne) {
            return *number - 1;
        }
        // With one frame in the file, there is nothing to choose.
        if (target.frames == 1 && names_ != Names::Cvat && first_ == last_) {
            return first_;
        }
        if (target.frames == 1 && number && names_ == Names::FromZero) {
            notice(byName_, fmt::format("a single image is taken for the frame whose number ends "
                                        "its name, so {} is frame {}",
                                        image, *number));
            return number;
        }
        if (target.frames == 1 && names_ == Names::Cvat && last_ > 0) {
            throw Unlabelled(draft_.from.file,
                             fmt::format("it has no entry for {}; its tracks are for a video, or "
                                         "its frames as images named from frame_000000",
                                         image));
        }
    }
    if (target.frames > 0 && last_ >= target.frames) {
        notice(pastEnd_,
               fmt::format("it has regions up to frame {}, counting from 0, and {} has {}; check "
                           "that they belong together, and how the file counts its frames",
                           last_, image.empty() ? "the input" : image,
                           counted(target.frames, "frame")));
    }
    return target.frames > 0 ? std::optional(target.frame) : std::nullopt;
}

Draft FramedDraft::on(std::size_t frame) const {
    const Places none;
    const auto own = byFrame_.find(frame);
    Places places;
    std::ranges::merge(own == byFrame_.end() ? none : own->second, lasting_,
                       std::back_inserter(places));
    Draft draft = bare_;
    const std::size_t regions = draft_.regions.size();
    for (const std::size_t place : places) {
        if (place >= regions) {
            if (std::optional<Mark> mark = onFrame(draft_.marks[place - regions], frame)) {
                draft.marks.push_back(std::move(*mark));
            }
        } else if (std::optional<Region> region = onFrame(draft_.regions[place], frame)) {
            // An unnamed track has one number on all its frames.
            if (region->name.empty() && !draft_.regions[place].frames->only) {
                region->name = std::to_string(place + 1);
            }
            draft.regions.push_back(std::move(*region));
        }
    }
    return draft;
}

std::vector<RegionTarget> FramedDraft::images() const {
    constexpr std::size_t mostFrames = 10'000'000;
    if (first_ <= last_ && last_ - first_ > mostFrames) {
        throw FileError(draft_.from.file,
                        "it spans over ten million frames; name its video or images with --like");
    }
    std::vector<RegionTarget> listed;
    for (std::size_t frame = first_; frame <= last_; ++frame) {
        listed.push_back({frameName(frame), draft_.imageSize});
    }
    return listed;
}

} // namespace txs::io::region_io
