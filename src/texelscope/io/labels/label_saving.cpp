#include <variant>

#include <fmt/core.h>

#include "io/image/image_file.hpp"
#include "io/labels/label_set_state.hpp"
#include "io/labels/staged_files.hpp"
#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/geojson/geojson.hpp"
#include "io/regions/label_image/label_image.hpp"

namespace txs::io {

using namespace region_io;

namespace {

/// A stack is too large to keep as it was first read, so a frame is saved as changes to what the
/// file holds now. Its labels are told by their values.
Revision revisionOfFrame(RegionSet onDisk, const EditedImage& image, const RegionOptions& options) {
    std::map<std::string, std::uint64_t> origins;
    for (std::size_t index = 0; index < onDisk.regions.size(); ++index) {
        origins[onDisk.regions[index].name] = onDisk.regions[index].origin = index + 1;
    }
    std::map<std::uint64_t, std::string> savedNames;
    const Edition held = image.saved ? *image.saved : editionOf(*image.labels);
    for (const std::shared_ptr<const Region>& region : held.regions) {
        savedNames[region->origin] = region->name;
    }
    savedNames.erase(0);
    RegionSet now = image.setNow();
    for (Region& region : now.regions) {
        const auto saved = savedNames.find(region.origin);
        region.origin = origins[saved != savedNames.end() ? saved->second : region.name];
    }
    Revision revision = revisionOf(std::make_shared<const RegionSet>(std::move(onDisk)),
                                   shareRegions(std::move(now.regions)), now.marks, options);
    revision.frame = image.labels->target.frame;
    return revision;
}

bool fileHolds(const std::string& file, const TextPatch& content) {
    const Content old{InputFile(file)};
    std::uint64_t at = 0;
    bool same = true;
    content.write([&](std::string_view part) {
        same = same && old.read({at, part.size()}) == part;
        at += part.size();
    });
    return same && at == old.size();
}

} // namespace

void LabelSet::State::replace(const std::string& file,
                              const std::function<void(AtomicFile&)>& write, SavedLabels& saved) {
    makeFoldersOf(file);
    AtomicFile output(file);
    write(output);
    if (fileStamp(file) != 0 && (!backedUp.contains(file) || isChangedOnDisk(file))) {
        saved.backups.push_back(keepBackup(file));
    }
    backedUp.insert(file);
    output.commit();
    saved.files.push_back(file);
}

void LabelSet::State::put(const std::string& file, const std::string& content, SavedLabels& saved) {
    if (fileStamp(file) == 0 || readFile(file) != content) {
        replace(
            file, [&](AtomicFile& output) { output.write(std::as_bytes(std::span(content))); },
            saved);
    }
}

void LabelSet::State::put(const std::string& file, const TextPatch& content, SavedLabels& saved) {
    if (fileStamp(file) == 0 || !fileHolds(file, content)) {
        replace(
            file, [&](AtomicFile& output) { content.writeTo(output); }, saved);
    }
}

std::set<std::string> LabelSet::State::namesOnceSaved(const EditedImages& images) {
    std::set<std::string> names;
    const std::lock_guard lock(mutex);
    for (const auto& [key, image] : edits) {
        const auto written = images.find(key);
        const auto& held = written != images.end() ? written->second.now
                           : image.saved           ? image.saved
                                                   : image.now;
        for (const std::shared_ptr<const Region>& region : held->regions) {
            names.insert(region->name);
        }
    }
    return names;
}

void LabelSet::State::markSaved(const std::string& key, const EditedImage& written,
                                const RegionSet* painted) {
    std::shared_ptr<const Edition> held = written.now;
    if (painted != nullptr) {
        held = std::make_shared<const Edition>(
            Edition{shareRegions(asPainted(written.setNow(), painted->regions))});
    }
    const std::string& file = written.labels->set->from.file;
    const std::uint64_t stamp = fileStamp(file);
    const std::lock_guard lock(mutex);
    stamps[file] = stamp;
    EditedImage& image = edits.at(key);
    // Unless it has been edited meanwhile.
    image.now = image.now == written.now ? held : image.now;
    image.saved = held;
    image.unsaved = !sameLabels(*image.now, *image.saved);
}

void LabelSet::State::saveCoco(const EditedImages& images, Writing& writing, SavedLabels& saved) {
    std::vector<Revision> revisions;
    for (const auto& [key, image] : images) {
        revisions.push_back(
            revisionOf(image.labels->set, image.now->regions, image.now->marks, options));
    }
    disk->close();
    // Someone else may have moved its annotations, or used its new classes.
    CocoSaves saves = isChangedOnDisk(path) ? CocoSaves{cocoSaves.highestId} : cocoSaves;
    const TextPatch patch = patchCoco(path, revisions, namesOnceSaved(images), saves, writing);
    if (!patch.empty()) {
        replace(
            path, [&](AtomicFile& output) { patch.writeTo(output); }, saved);
    }
    cocoSaves = std::move(saves);
    for (const auto& [key, image] : images) {
        markSaved(key, image);
    }
}

void LabelSet::State::saveFiles(const EditedImages& images, Writing& writing, SavedLabels& saved) {
    // All are made before any is written, so that a refusal changes nothing.
    std::map<std::string, std::variant<std::string, TextPatch>> contents;
    for (const auto& [key, image] : images) {
        const Provenance& from = image.labels->set->from;
        blaming(from.file, [&, &edited = image] {
            if (!isWrittenBack(from.format) || from.readOnly || from.format == &cocoFormat()) {
                throw Error("this file's format is not written back; export its regions instead");
            }
            if (contents.contains(from.file)) {
                throw Error("two images that share this file were edited; undo the edits of one");
            }
            Revision revision =
                revisionOf(edited.labels->set, edited.now->regions, edited.now->marks, options);
            // It may be too large to hold.
            if (from.format == &geoJsonFormat() && edited.labels->original) {
                contents.emplace(from.file,
                                 patchGeoJson(Content(edited.labels->original), revision, writing));
                return;
            }
            revision.original = originalOf(*edited.labels);
            if (revision.original.empty() && from.format == &labelImageFormat() && folder) {
                revision.original =
                    folder->blankLabelImage(neededSize(revision.set, "A label image"));
            }
            contents.emplace(from.file, from.format->rewrite(revision, writing));
        });
    }
    for (const auto& [folderOfList, list] : writing.yoloClasses) {
        if (list.hasGrown()) {
            GrownClassList grown{list.path(), readFile(list.path()), list.bytes(),
                                 list.addedNames()};
            put(grown.file, grown.after, saved);
            grownLists.push_back(std::move(grown));
        }
    }
    for (const auto& [key, image] : images) {
        const Provenance& from = image.labels->set->from;
        std::visit([&](const auto& content) { put(from.file, content, saved); },
                   contents.at(from.file));
        if (from.format->holds.pixelsAlone) {
            const RegionSet painted =
                readLabelFile(from.file, image.labels->target, {.rescale = options.rescale});
            markSaved(key, image, &painted);
        } else {
            markSaved(key, image);
        }
    }
    shrinkClassLists(saved);
    disk->close();
}

void LabelSet::State::saveStack(const EditedImages& images, Writing& writing, SavedLabels& saved) {
    std::string bytes = readFile(path);
    const std::size_t frames = openImageBytes(bytes, path)->info().frames;
    const auto readFrame = [&](const EditedImage& image) {
        RegionTarget target = image.labels->target;
        target.frames = frames;
        return disk->get()->regionsFor(target);
    };
    for (const auto& [key, image] : images) {
        Revision revision = revisionOfFrame(*readFrame(image), image, options);
        revision.original = std::move(bytes);
        bytes = rewriteLabelImage(revision, writing);
    }
    disk->close();
    put(path, bytes, saved);
    for (const auto& [key, image] : images) {
        markSaved(key, image, readFrame(image).get());
    }
}

/// Undo takes back the latest classes first.
void LabelSet::State::shrinkClassLists(SavedLabels& saved) {
    if (grownLists.empty()) {
        return;
    }
    const std::set<std::string> inUse = namesOnceSaved({});
    for (; !grownLists.empty(); grownLists.pop_back()) {
        const GrownClassList& last = grownLists.back();
        if (std::ranges::any_of(last.names, [&](auto& name) { return inUse.contains(name); }) ||
            fileStamp(last.file) == 0 || readFile(last.file) != last.after) {
            return;
        }
        put(last.file, last.before, saved);
    }
}

SavedLabels LabelSet::save() {
    State& state = *state_;
    const std::lock_guard lock(state.saving);
    SavedLabels saved;
    const EditedImages images = state.unsaved();
    if (images.empty()) {
        return saved;
    }
    if (!isWrittenBack(state.format)) {
        throw FileError(state.path, whyReadOnly().substr(state.path.size() + 2));
    }
    for (const auto& [key, image] : images) {
        if (!holdsLines() && image.now->marks != image.labels->set->marks) {
            throw FileError(state.path, fmt::format("{} has no place for lines; delete them, or "
                                                    "save them elsewhere",
                                                    formatName()));
        }
    }
    // The table on screen must be the one that the file gives.
    Writing writing{.editing = true, .keepPixels = true};
    blaming(state.path, [&] {
        state.owner == Owner::EachFrame ? state.saveStack(images, writing, saved)
        : state.format == &cocoFormat() ? state.saveCoco(images, writing, saved)
                                        : state.saveFiles(images, writing, saved);
    });
    saved.repainted = state.format->holds.pixelsAlone;
    saved.notices = writing.losses.lines(state.path);
    return saved;
}

} // namespace txs::io
