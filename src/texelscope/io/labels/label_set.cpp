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
#include "io/regions/spool.hpp"

namespace txs::io {

using namespace region_io;

namespace {

/// For its names and format alone. What the source has read serves, unless it needs an image.
std::shared_ptr<const RegionSet> setAtAnySize(RegionSource& source, const std::string& path,
                                              const RegionOptions& options) {
    try {
        if (source.recipe().empty()) {
            return source.regionsFor({});
        }
    } catch (const FileError&) {
        // Fractions of an image's size are read below, and any other fault comes again there.
    }
    return std::make_shared<const RegionSet>(readAtAnySize(path, options));
}

} // namespace

void LabelSet::State::readFromDisk(ImageLabels& image) {
    image.stamp = fileStamp(path);
    image.set = disk->get()->regionsFor(image.target);
    const std::string file = image.set->from.file.empty() ? path : image.set->from.file;
    if (folder && image.set->from.format != &cocoFormat()) {
        // The folder's source may remember an older content of the file.
        image.stamp = fileStamp(file);
        RegionOptions quiet = options;
        quiet.notice = {};
        image.set = std::make_shared<const RegionSet>(readLabelFile(file, image.target, quiet));
    }
    const RegionSet& read = *image.set;
    if (isWrittenBack(read.from.format) && read.from.format != &cocoFormat() &&
        owner < Owner::EachFrame) {
        image.original = copyOf(file, image.stamp);
    }
    const auto lacksOrigin = [](const auto& record) { return record.origin == 0; };
    if (read.from.file == file && std::ranges::none_of(read.regions, lacksOrigin) &&
        std::ranges::none_of(read.marks, lacksOrigin)) {
        return;
    }
    const auto number = [](auto& records) {
        for (std::size_t index = 0; index < records.size(); ++index) {
            records[index].origin = records[index].origin == 0 ? index + 1 : records[index].origin;
        }
    };
    RegionSet own = read;
    own.from.file = file;
    number(own.regions);
    number(own.marks);
    image.set = std::make_shared<const RegionSet>(std::move(own));
}

std::shared_ptr<const Spool> LabelSet::State::copyOf(const std::string& file, std::uint64_t stamp) {
    // A small one is read again, as two writes within a tick of the clock may share a stamp.
    constexpr std::uint64_t large = 1 << 20;
    if (const std::lock_guard lock(mutex);
        lastCopy.file == file && lastCopy.stamp == stamp && lastCopy.bytes->size() > large) {
        return lastCopy.bytes;
    }
    std::shared_ptr<const Spool> bytes =
        blaming(file, [&] { return spooled(Content(InputFile(file))); });
    const std::lock_guard lock(mutex);
    lastCopy = {file, stamp, bytes};
    return bytes;
}

void LabelSet::State::startLabels(ImageLabels& image) {
    RegionSet none{.imageSize = image.target.size, .imagePath = image.target.imagePath};
    none.from = {.file = path, .format = format, .imageSize = image.target.size};
    if (folder) {
        none.from.file = folder->newFileFor(image.target.imagePath, [&](const std::string& file) {
            const std::lock_guard lock(mutex);
            return stamps.contains(file);
        });
        image.stamp = 0;
    }
    image.set = std::make_shared<const RegionSet>(std::move(none));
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
        const std::shared_ptr<const RegionSet> set = setAtAnySize(*source, state.path, options);
        state.format = set->from.readOnly ? nullptr : set->from.format;
        state.classes = classesIn({set.get(), 1});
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
        for (const std::shared_ptr<const Region>& region : image.now->regions) {
            if (known.insert(region->name).second) {
                names.push_back(region->name);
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

SharedRegions LabelSet::regionsOf(const ImageLabels& image) const {
    const std::lock_guard lock(state_->mutex);
    const auto found = state_->edits.find(editKey(state_->owner, image.target));
    return found != state_->edits.end() ? found->second.now->regions
                                        : shareRegions(image.set, image.set->regions);
}

std::vector<Mark> LabelSet::marksOf(const ImageLabels& image) const {
    const std::lock_guard lock(state_->mutex);
    const auto found = state_->edits.find(editKey(state_->owner, image.target));
    return found != state_->edits.end() ? found->second.now->marks : image.set->marks;
}

void LabelSet::edit(std::shared_ptr<const ImageLabels> image, SharedRegions regions,
                    std::optional<std::vector<Mark>> marks) {
    marks = marks ? std::move(marks) : marksOf(*image);
    const std::string key = editKey(state_->owner, image->target);
    const auto same = [](const std::shared_ptr<const Region>& now, const Region& read) {
        return now.get() == &read || *now == read;
    };
    const std::lock_guard lock(state_->mutex);
    if (!state_->edits.contains(key) && std::ranges::equal(regions, image->set->regions, same) &&
        marks == image->set->marks) {
        return;
    }
    EditedImage& edited = state_->edits[key];
    if (!edited.labels) {
        state_->stamps.try_emplace(image->set->from.file, image->stamp);
        edited.saved = std::make_shared<const Edition>(editionOf(*image));
        edited.labels = std::move(image);
    }
    edited.now = std::make_shared<const Edition>(Edition{std::move(regions), std::move(*marks)});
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
        files.insert(image.labels->set->from.file);
    }
    std::erase_if(files, [&](const std::string& file) { return !state_->isChangedOnDisk(file); });
    return {files.begin(), files.end()};
}

std::string LabelSet::unsavedText() const {
    StoredEdits stored{state_->path, state_->options};
    for (const auto& [key, image] : state_->unsaved()) {
        std::unique_lock lock(state_->mutex);
        const std::uint64_t stamp = state_->stamps[image.labels->set->from.file];
        lock.unlock();
        if (image.saved && isStoredAsDifferences(*image.labels, *image.saved)) {
            stored.differences.push_back(
                differencesOf(image.labels->target, stamp, *image.saved, *image.now));
        } else {
            stored.images.emplace_back(image, stamp);
        }
    }
    return editsToText(stored);
}

std::shared_ptr<LabelSet> LabelSet::recover(std::string_view text, const RegionOptions& options) {
    StoredEdits stored = blaming("the recovered edits", [&] { return editsFromText(text); });
    stored.options.notice = options.notice;
    stored.options.usesMarks = options.usesMarks;
    auto set = std::make_shared<LabelSet>(stored.path, stored.options);
    for (auto& [image, stamp] : stored.images) {
        set->state_->stamps[image.labels->set->from.file] = stamp;
        if (const ImageLabels& read = *image.labels;
            !stored.hasMarks && set->holdsLines() && read.original) {
            ImageLabels whole = read;
            RegionSet before = *read.set;
            before.marks = openRegionBytes(originalOf(read), before.from.file, {.rescale = true})
                               ->regionsFor(read.target)
                               ->marks;
            image.now = std::make_shared<const Edition>(Edition{image.now->regions, before.marks});
            whole.set = std::make_shared<const RegionSet>(std::move(before));
            image.labels = std::make_shared<const ImageLabels>(std::move(whole));
        }
        const std::string key = editKey(set->state_->owner, image.labels->target);
        set->state_->edits[key] = std::move(image);
    }
    for (const LabelDifferences& differences : stored.differences) {
        const std::shared_ptr<const ImageLabels> image = set->read(differences.target);
        Edition now = withDifferences(*image, differences, options.notice);
        set->edit(image, std::move(now.regions), std::move(now.marks));
    }
    return set;
}

} // namespace txs::io
