#include "io/labels/conversion.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/track.hpp"
#include "io/paths.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/geojson/geojson.hpp"
#include "io/regions/yolo/yolo.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace region_io {
namespace {

/// Each shape that keeps to frames becomes one for each, tied to that plane.
template <typename Drawn> void tieToPlanes(std::vector<Drawn>& shapes, std::size_t lastFrame) {
    std::vector<Drawn> tied;
    for (Drawn& shape : shapes) {
        if (shape.frames->isEvery()) {
            tied.push_back(std::move(shape));
            continue;
        }
        const std::size_t last = shape.frames->tracks.empty() ? *shape.frames->only : lastFrame;
        const std::size_t first = namedFrames(*shape.frames).first;
        checkVertexCount(4 * (tied.size() + last - first));
        for (std::size_t frame = first; frame <= last; ++frame) {
            if (std::optional<Drawn> own = onFrame(shape, frame)) {
                own->frames = {};
                if (own->position == StackPosition{}) {
                    own->position.plane = static_cast<int>(frame) + 1;
                }
                tied.push_back(std::move(*own));
            }
        }
    }
    shapes = std::move(tied);
}

} // namespace

Conversion::Conversion(std::string path, const RegionFormat& format, Writing writing)
    : path_(std::move(path)), format_(format), writing_(std::move(writing)),
      many_(format.writeSet != nullptr ? format.writeSet(writing_) : nullptr) {
    if (!format.converts) {
        throw FileError(path_, fmt::format("regions are not converted to {}", format.title));
    }
    for (const RegionClass& each : writing_.classes) {
        listed_.insert(each.name);
    }
}

bool Conversion::canCopy(const std::string& file, const RegionSet& set) {
    const Provenance& from = set.from;
    if (from.format != &format_ || !format_.savesEdits || from.readOnly ||
        (from.imageSize && from.imageSize != set.imageSize)) {
        return false;
    }
    if (&format_ != &yoloFormat()) {
        return true;
    }
    // Its class numbers must mean the same there.
    const YoloSet& here = finder_.setFor(folderOf(from.file));
    const YoloSet& there = finder_.setFor(folderOf(file));
    YoloClassList& list = yoloClassesFor(file, writing_);
    return (there.keypointNumbers == 0 || here.keypointNumbers == there.keypointNumbers) &&
           std::ranges::all_of(here.names, [&](const auto& named) {
               return list.numberOf(YoloClassList::oneLine(named.second)) == named.first;
           });
}

void Conversion::listClasses(const RegionSet& set) {
    const auto list = [&](const std::string& name, const std::string& id) {
        if (listed_.insert(name).second) {
            writing_.classes.push_back({name, id});
        }
    };
    if (set.from.format == &yoloFormat() && sourceFolders_.insert(folderOf(set.from.file)).second) {
        writing_.yoloNumbers = writing_.tracked = true;
        for (const auto& [number, name] : finder_.setFor(folderOf(set.from.file)).names) {
            list(name, std::to_string(number));
        }
        // So that every part of a set says that it counts from 0, whichever classes it has.
        if (many_ && !finder_.setFor(folderOf(set.from.file)).names.contains(0)) {
            list("0", "0");
        }
    }
    for (std::size_t index = 0; !many_ && index < set.regions.size(); ++index) {
        list(set.regions[index].name, set.regions[index].identity.classId);
    }
}

void Conversion::stageAsPolygons(const std::string& file, const RegionSet& set) {
    if (!std::ranges::all_of(set.regions, isBox)) {
        sawPolygons_ = true;
    } else if (!set.regions.empty()) {
        Revision revision = newFile(file, set);
        for (Region& region : revision.added) {
            const Shape box = boxUnder(format_.rule, region, writing_);
            region.parts = {partOf(rectangleRing(box.low, box.high))};
            region.rule = format_.rule;
        }
        const Losses before = writing_.losses;
        files_.addAlternative(format_.rewrite(revision, writing_));
        writing_.losses = before;
    }
}

std::shared_ptr<const RegionSet>
Conversion::withoutFrames(std::shared_ptr<const RegionSet> set) const {
    std::size_t first = SIZE_MAX;
    std::size_t last = 0;
    const auto note = [&](const auto& shape) {
        if (!shape.frames->isEvery()) {
            first = std::min(first, namedFrames(*shape.frames).first);
            last = std::max(last, namedFrames(*shape.frames).second);
        }
    };
    std::ranges::for_each(set->regions, note);
    std::ranges::for_each(set->marks, note);
    if (first <= last && format_.holds.positions) {
        const auto tied = std::make_shared<RegionSet>(*set);
        tieToPlanes(tied->regions, last);
        tieToPlanes(tied->marks, last);
        return tied;
    }
    if (first < last) {
        throw Error(fmt::format("the regions are of several frames, which {} would show all at "
                                "once; give -o a folder, or write a project",
                                format_.title));
    }
    return set;
}

Put Conversion::openOwnFile() {
    own_.emplace(path_);
    return [this](std::string_view text) { own_->write(std::as_bytes(std::span(text))); };
}

void Conversion::write(const std::string& file, const std::shared_ptr<const RegionSet>& set,
                       const std::shared_ptr<const RegionSet>& whole, const Put& put) {
    if (!whole) {
        format_.writeNew != nullptr ? format_.writeNew(file, *set, writing_, put)
                                    : put(format_.rewrite(newFile(file, *set), writing_));
        return;
    }
    Revision revision = revisionOf(whole, shareRegions(set, set->regions), whole->marks, {});
    revision.set.from.file = file;
    // It may be too large to hold.
    if (&format_ == &geoJsonFormat()) {
        patchGeoJson(Content(InputFile(whole->from.file)), revision, writing_).write(put);
        return;
    }
    revision.original = readFile(whole->from.file);
    put(format_.rewrite(revision, writing_));
}

void Conversion::add(const std::string& file, const std::string& imageName,
                     std::shared_ptr<const RegionSet> set,
                     const std::shared_ptr<const RegionSet>& whole) {
    blaming(many_ ? path_ : file, [&] {
        std::ranges::for_each(set->regions, checkStorable);
        if (!format_.holds.frames) {
            set = withoutFrames(std::move(set));
        }
        listClasses(*set);
        const bool copying = many_ ? set->from.format == &format_ : whole && canCopy(file, *set);
        if (!copying) {
            unread_.insert(set->from.unread.begin(), set->from.unread.end());
        }
        if (many_) {
            many_->add(imageName, *set);
            return;
        }
        std::string content;
        write(file, set, copying ? whole : nullptr,
              file == path_ ? openOwnFile() : Put([&](std::string_view text) { content += text; }));
        if (file != path_) {
            files_.add(file, content);
            if (&format_ == &yoloFormat() && !copying) {
                stageAsPolygons(file, *set);
            }
        }
    });
}

std::vector<std::string> Conversion::finish() {
    if (sawPolygons_) {
        writing_.losses.add("wrote the boxes of {} as polygons: YOLO does not mix the two in a set",
                            files_.useAlternatives(), "image");
    }
    std::vector<std::string> backups;
    blaming(path_, [&] {
        if (many_) {
            many_->finish(openOwnFile());
        }
        for (const auto& [file, bytes] : writing_.classFiles()) {
            files_.add(file, bytes, true);
        }
        backups = files_.commit();
        if (own_) {
            own_->commit();
        }
    });
    std::vector<std::string> lines = writing_.losses.lines(path_);
    if (!unread_.empty()) {
        lines.push_back(fmt::format("{}: left out what only the source holds: {}", path_,
                                    fmt::join(unread_, ", ")));
    }
    if (!backups.empty()) {
        lines.push_back(fmt::format(
            "{}: changed {}, and kept a backup{} {}", path_, counted(backups.size(), "file"),
            backups.size() > 1 ? " of each, such as" : ",", backups.back()));
    }
    return lines;
}

} // namespace region_io

std::vector<std::string> writeRegions(const std::string& path, const RegionFormat& format,
                                      const RegionSet& regions, bool keepPixels) {
    region_io::Conversion conversion(path, format, {.keepPixels = keepPixels});
    const auto own = std::make_shared<RegionSet>(regions);
    // The caller may have changed them, so the source's records cannot stand for them.
    own->from = {.entry = regions.from.entry, .unread = regions.from.unread};
    conversion.add(path, std::string(nameOf(regions.imagePath)), own, nullptr);
    return conversion.finish();
}

} // namespace txs::io
