#include "io/labels/label_set.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "io/image/image_file.hpp"
#include "io/labels/label_set_state.hpp"
#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/label_image/label_image.hpp"
#include "io/regions/label_image/stored_pixels.hpp"
#include "io/regions/reading.hpp"

namespace txs::io {

using namespace region_io;

void LabelSet::State::readFromDisk(ImageLabels& image) {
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
    const auto number = [](auto& records) {
        for (std::size_t index = 0; index < records.size(); ++index) {
            records[index].origin = records[index].origin == 0 ? index + 1 : records[index].origin;
        }
    };
    number(image.set.regions);
    number(image.set.marks);
}

void LabelSet::State::startLabels(ImageLabels& image) {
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

LabelSet::LabelSet(const std::string& path, const RegionOptions& options,
                   const RegionFormat* ifEmpty)
    : state_(new State{absolutePath(path), options}) {
    State& state = *state_;
    const std::shared_ptr<RegionSource> source = state.disk->get();
    state.owner = source->isPerImage() ? Owner::EachImage : Owner::Nothing;
    if (isLabelFolder(path)) {
        state.folder.emplace(state.path, options, ifEmpty);
        state.format = state.folder->format();
        state.classes = state.folder->classes();
        if (state.folder->followsFrames() && state.format == nullptr) {
            state.owner = Owner::EachFrameOfEachImage;
        }
    } else if (source->followsFrames()) {
        state.owner = Owner::EachFrameOfEachImage;
    } else if (fileStatus(path).kind == FileKind::Folder) {
        // A Zarr store, which is not edited.
        state.owner = source->isPerFrame() ? Owner::EachFrame : Owner::Nothing;
    } else if (source->isPerFrame() && hasImageExtension(path)) {
        state.owner = Owner::EachFrame;
        const std::string start = Content(InputFile(state.path)).start();
        state.format = storageOf(start) != nullptr ? &labelImageFormat() : nullptr;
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

bool LabelSet::holdsLines() const {
    return isWrittenBack(state_->format) && state_->format->holds.marks;
}

FillRule LabelSet::rule() const {
    return state_->options.rule.value_or(state_->format != nullptr ? state_->format->rule
                                                                   : FillRule::Center);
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

std::vector<Mark> LabelSet::marksOf(const ImageLabels& image) const {
    const std::lock_guard lock(state_->mutex);
    const auto found = state_->edits.find(editKey(state_->owner, image.target));
    return found != state_->edits.end() ? found->second.now->marks : image.set.marks;
}

void LabelSet::edit(std::shared_ptr<const ImageLabels> image, std::vector<Region> regions,
                    std::optional<std::vector<Mark>> marks) {
    marks = marks ? std::move(marks) : marksOf(*image);
    const std::string key = editKey(state_->owner, image->target);
    const std::lock_guard lock(state_->mutex);
    if (!state_->edits.contains(key) && regions == image->set.regions &&
        marks == image->set.marks) {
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
        RegionSet{std::move(regions), read.imageSize, read.imagePath, std::move(*marks)});
    edited.unsaved = !edited.saved || !sameLabels(*edited.now, *edited.saved);
}

bool LabelSet::isUnsaved(const std::string& imagePath) const {
    const std::string key = editKey(state_->owner, {imagePath});
    const std::lock_guard lock(state_->mutex);
    if (isPerFrame()) {
        return std::ranges::any_of(state_->edits, [&](const auto& edit) {
            return edit.second.unsaved && edit.second.labels->target.imagePath == imagePath;
        });
    }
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
        if (const ImageLabels& read = *image.labels;
            !stored.hasMarks && set->holdsLines() && !read.original.empty()) {
            ImageLabels whole = read;
            RegionSet now = *image.now;
            now.marks = whole.set.marks =
                openRegionBytes(read.original, read.set.from.file, {.rescale = true})
                    ->regionsFor(read.target)
                    ->marks;
            image.now = std::make_shared<const RegionSet>(std::move(now));
            image.labels = std::make_shared<const ImageLabels>(std::move(whole));
        }
        const std::string key = editKey(set->state_->owner, image.labels->target);
        set->state_->edits[key] = std::move(image);
    }
    return set;
}

} // namespace txs::io
