#include "io/labels/label_set.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include <fmt/core.h>

#include "io/file.hpp"
#include "io/image/image_file.hpp"
#include "io/labels/edited_source.hpp"
#include "io/labels/label_files.hpp"
#include "io/labels/staged_files.hpp"
#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/coco/save.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/label_image/label_image.hpp"

namespace txs::io {

using namespace region_io;

struct LabelSet::State {
    std::string path;
    RegionOptions options;
    std::shared_ptr<CurrentSource> disk = std::make_shared<CurrentSource>(path, options);
    std::optional<LabelFolder> folder{};
    Owner owner = Owner::Nothing;
    const RegionFormat* format = nullptr;
    std::vector<std::string> classes{};

    /// Guards `edits` and `stamps`.
    std::mutex mutex{};
    EditedImages edits{};
    /// Of each edited image's file, when it was last read or saved.
    std::map<std::string, std::uint64_t> stamps{};

    /// Guards the rest, through a whole save.
    std::mutex saving{};
    std::set<std::string> backedUp{};
    /// No new annotation gets the id of a deleted one, which undo may bring back.
    std::uint64_t highestCocoId = 0;

    EditedImages unsaved() {
        const std::lock_guard lock(mutex);
        EditedImages found;
        std::copy_if(edits.begin(), edits.end(), std::inserter(found, found.end()),
                     [](const auto& edit) { return edit.second.unsaved; });
        return found;
    }

    bool isChangedOnDisk(const std::string& file) {
        const std::uint64_t now = fileStamp(file);
        const std::lock_guard lock(mutex);
        const auto known = stamps.find(file);
        return known != stamps.end() && known->second != now;
    }

    void readFromDisk(ImageLabels& image) {
        image.stamp = fileStamp(path);
        image.set = *disk->get()->regionsFor(image.target);
        const std::string file = image.set.from.file.empty() ? path : image.set.from.file;
        if (folder && image.set.from.format != &cocoFormat()) {
            // The folder's source may remember an older content of the file.
            image.stamp = fileStamp(file);
            RegionOptions quiet = options;
            quiet.notice = {};
            image.set = readLabelFile(file, image.target, quiet);
        }
        image.set.from.file = file;
        if (isWrittenBack(image.set.from.format) && image.set.from.format != &cocoFormat() &&
            owner < Owner::EachFrame) {
            image.original = readFile(file);
        }
        for (std::size_t index = 0; index < image.set.regions.size(); ++index) {
            std::uint64_t& origin = image.set.regions[index].origin;
            origin = origin == 0 ? index + 1 : origin;
        }
    }

    void startLabels(ImageLabels& image) {
        image.set = {.imageSize = image.target.size, .imagePath = image.target.imagePath};
        image.set.from = {.file = path, .format = format, .imageSize = image.target.size};
        if (folder) {
            image.set.from.file =
                folder->newFileFor(image.target.imagePath, [&](const std::string& file) {
                    const std::lock_guard lock(mutex);
                    return stamps.contains(file);
                });
            image.stamp = 0;
        }
    }

    void replace(const std::string& file, const std::function<void(AtomicFile&)>& write,
                 SavedLabels& saved) {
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

    void markSaved(const std::string& key, const EditedImage& written) {
        const std::string& file = written.labels->set.from.file;
        const std::uint64_t stamp = fileStamp(file);
        const std::lock_guard lock(mutex);
        stamps[file] = stamp;
        EditedImage& image = edits.at(key);
        image.saved = written.now;
        image.unsaved = !sameLabels(image.now->regions, image.saved->regions);
    }

    void saveCoco(const EditedImages& images, Writing& writing, SavedLabels& saved) {
        std::vector<Revision> revisions;
        for (const auto& [key, image] : images) {
            revisions.push_back(
                revisionOf(image.labels->set, image.labels->original, image.now->regions, options));
        }
        disk->close();
        const TextPatch patch = patchCoco(path, revisions, highestCocoId, writing);
        if (!patch.empty()) {
            replace(
                path, [&](AtomicFile& output) { patch.writeTo(output); }, saved);
        }
        for (const auto& [key, image] : images) {
            markSaved(key, image);
        }
    }

    void saveFiles(const EditedImages& images, Writing& writing, SavedLabels& saved) {
        // All are made before any is written, so that a refusal changes nothing.
        std::map<std::string, std::string> contents;
        for (const auto& [key, image] : images) {
            const Provenance& from = image.labels->set.from;
            blaming(from.file, [&, &edited = image] {
                if (!isWrittenBack(from.format) || from.readOnly || from.format == &cocoFormat()) {
                    throw Error(
                        "this file's format is not written back; export its regions instead");
                }
                if (contents.contains(from.file)) {
                    throw Error(
                        "two images that share this file were edited; undo the edits of one");
                }
                Revision revision = revisionOf(edited.labels->set, edited.labels->original,
                                               edited.now->regions, options);
                if (revision.original.empty() && from.format == &labelImageFormat() && folder) {
                    revision.original =
                        folder->blankLabelImage(neededSize(revision.set, "A label image"));
                }
                contents[from.file] = from.format->rewrite(revision, writing);
            });
        }
        const auto put = [&](const std::string& file, const std::string& content) {
            if (fileStamp(file) == 0 || readFile(file) != content) {
                replace(
                    file,
                    [&](AtomicFile& output) { output.write(std::as_bytes(std::span(content))); },
                    saved);
            }
        };
        for (const auto& [file, content] : writing.classFiles()) {
            put(file, content);
        }
        for (const auto& [key, image] : images) {
            put(image.labels->set.from.file, contents[image.labels->set.from.file]);
            markSaved(key, image);
        }
        disk->close();
    }
};

LabelSet::LabelSet(const std::string& path, const RegionOptions& options)
    : state_(new State{absolutePath(path), options}) {
    State& state = *state_;
    const std::shared_ptr<RegionSource> source = state.disk->get();
    state.owner = source->isPerImage() ? Owner::EachImage : Owner::Nothing;
    if (std::error_code error; std::filesystem::is_directory(path, error)) {
        state.folder.emplace(state.path, options);
        state.format = state.folder->format();
        state.classes = state.folder->classes();
        if (state.folder->followsFrames() && state.format == nullptr) {
            state.owner = Owner::EachFrameOfEachImage;
        }
    } else if (source->followsFrames()) {
        state.owner = Owner::EachFrameOfEachImage;
    } else if (source->isPerFrame() && hasImageExtension(path)) {
        state.owner = Owner::EachFrame;
    } else if (source->isPerImage()) {
        state.classes = source->classes();
        state.format = source->setFormat();
    } else {
        const RegionSet set = readAtAnySize(state.path, options);
        state.format = set.from.readOnly ? nullptr : set.from.format;
        state.classes = classesIn({set});
    }
    if (hasForeignNumbers(state.format, options)) {
        state.format = nullptr;
    }
}

LabelSet::~LabelSet() = default;

const std::string& LabelSet::path() const {
    return state_->path;
}

bool LabelSet::isPerImage() const {
    return state_->owner != Owner::Nothing;
}

bool LabelSet::isPerFrame() const {
    return state_->owner >= Owner::EachFrame;
}

std::string LabelSet::keyOf(const RegionTarget& target) const {
    return editKey(state_->owner, target);
}

std::string LabelSet::whyReadOnly() const {
    if (state_->owner == Owner::EachFrame) {
        return state_->path + ": a label stack is not written back; export each edited frame's "
                              "labels or regions";
    }
    return isWrittenBack(state_->format)
               ? std::string()
               : fmt::format(
                     "{}: only {} in PNG, TIFF or .npy is written back; export the regions in "
                     "one of those formats, or save a project",
                     state_->path, regionFormatTitles(true));
}

std::string_view LabelSet::formatName() const {
    return isWrittenBack(state_->format) ? state_->format->title : std::string_view();
}

FillRule LabelSet::rule() const {
    return state_->options.rule.value_or(state_->format != nullptr ? state_->format->rule
                                                                   : FillRule::OpenCv);
}

std::vector<std::string> LabelSet::classes() const {
    std::vector<std::string> names = state_->classes;
    std::set<std::string> known(names.begin(), names.end());
    const std::lock_guard lock(state_->mutex);
    for (const auto& [key, image] : state_->edits) {
        for (const Region& region : image.now->regions) {
            if (known.insert(region.name).second) {
                names.push_back(region.name);
            }
        }
    }
    return names;
}

std::shared_ptr<const ImageLabels> LabelSet::read(const RegionTarget& target) {
    {
        const std::lock_guard lock(state_->mutex);
        const auto found = state_->edits.find(editKey(state_->owner, target));
        if (found != state_->edits.end()) {
            return found->second.labels;
        }
    }
    ImageLabels image{.target = target};
    try {
        state_->readFromDisk(image);
    } catch (const Unlabelled&) {
        state_->startLabels(image);
    }
    return std::make_shared<const ImageLabels>(std::move(image));
}

std::vector<Region> LabelSet::regionsOf(const ImageLabels& image) const {
    const std::lock_guard lock(state_->mutex);
    const auto found = state_->edits.find(editKey(state_->owner, image.target));
    return found != state_->edits.end() ? found->second.now->regions : image.set.regions;
}

void LabelSet::edit(std::shared_ptr<const ImageLabels> image, std::vector<Region> regions) {
    const std::string key = editKey(state_->owner, image->target);
    const std::lock_guard lock(state_->mutex);
    if (!state_->edits.contains(key) && regions == image->set.regions) {
        return;
    }
    EditedImage& edited = state_->edits[key];
    if (!edited.labels) {
        state_->stamps.try_emplace(image->set.from.file, image->stamp);
        edited.saved = {image, &image->set};
        edited.labels = std::move(image);
    }
    const RegionSet& read = edited.labels->set;
    edited.now = std::make_shared<const RegionSet>(
        RegionSet{std::move(regions), read.imageSize, read.imagePath, read.marks});
    edited.unsaved = !edited.saved || !sameLabels(edited.now->regions, edited.saved->regions);
}

bool LabelSet::isUnsaved(const std::string& imagePath) const {
    const std::string key = editKey(state_->owner, {imagePath});
    const std::lock_guard lock(state_->mutex);
    const auto found = state_->edits.find(key);
    return found != state_->edits.end() && found->second.unsaved;
}

std::vector<RegionTarget> LabelSet::unsavedImages() const {
    std::vector<RegionTarget> targets;
    for (const auto& [key, image] : state_->unsaved()) {
        targets.push_back(image.labels->target);
    }
    return targets;
}

std::shared_ptr<RegionSource> LabelSet::snapshot() const {
    const std::lock_guard lock(state_->mutex);
    return editedSource(state_->disk, state_->edits, state_->owner);
}

std::vector<std::string> LabelSet::changedOnDisk() const {
    std::set<std::string> files;
    for (const auto& [key, image] : state_->unsaved()) {
        files.insert(image.labels->set.from.file);
    }
    std::erase_if(files, [&](const std::string& file) { return !state_->isChangedOnDisk(file); });
    return {files.begin(), files.end()};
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
    Writing writing{.editing = true};
    blaming(state.path, [&] {
        state.format == &cocoFormat() ? state.saveCoco(images, writing, saved)
                                      : state.saveFiles(images, writing, saved);
    });
    saved.notices = writing.losses.lines(state.path);
    return saved;
}

std::string LabelSet::unsavedText() const {
    StoredEdits stored{state_->path, state_->options};
    for (const auto& [key, image] : state_->unsaved()) {
        const std::lock_guard lock(state_->mutex);
        stored.images.emplace_back(image, state_->stamps[image.labels->set.from.file]);
    }
    return editsToText(stored);
}

std::shared_ptr<LabelSet> LabelSet::recover(std::string_view text, const RegionOptions& options) {
    StoredEdits stored = blaming("the recovered edits", [&] { return editsFromText(text); });
    stored.options.notice = options.notice;
    stored.options.usesMarks = options.usesMarks;
    auto set = std::make_shared<LabelSet>(stored.path, stored.options);
    for (auto& [image, stamp] : stored.images) {
        set->state_->stamps[image.labels->set.from.file] = stamp;
        const std::string key = editKey(set->state_->owner, image.labels->target);
        set->state_->edits[key] = std::move(image);
    }
    return set;
}

} // namespace txs::io
