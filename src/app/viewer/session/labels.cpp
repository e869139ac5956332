#include "viewer/session/labels.hpp"

#include "io/regions/format.hpp"
#include "io/regions/label_image/label_image.hpp"

namespace txs::viewer {
namespace {

/// Those of a label image are values, and a single file of shapes names each for itself.
bool namesAreClasses(const io::LabelSet& set) {
    const std::string_view format = set.formatName();
    return format == "COCO" || format == "YOLO" ||
           (set.isPerImage() && (format == "LabelMe" || format == "GeoJSON"));
}

/// A class that was typed here goes with its last region.
void listClasses(Work& work) {
    std::optional<std::string>& next = work.editor.fresh.className;
    if (!next) {
        return;
    }
    Labels& labels = *work.labels;
    const std::vector<std::string> inUse = labels.files.first()->classes();
    labels.classes = labels.classesRead;
    labels.classes.insert(inUse.begin(), inUse.end());
    if (!labels.classes.contains(*next)) {
        next = inUse.empty() ? "object" : inUse.front();
    }
}

void passEdit(Work& work, const std::string& image, io::Edition now) {
    Labels& labels = *work.labels;
    labels.revision = work.editor.revision();
    const bool onScreen = image == work.editor.image();
    const io::RegionTarget& target =
        labels.edited.try_emplace(image, labels.shown.target).first->second;
    labels.files.edit(onScreen ? labels.shown : labels.files.read(target, [](const Error&) {}),
                      std::move(now));
    listClasses(work);
}

} // namespace

void showLabels(Work& work) {
    Labels& labels = *work.labels;
    work.editor.commit();
    for (const auto& image : labels.shown.read) {
        if (image && work.editor.fresh.className) {
            for (const Region& region : image->set->regions) {
                labels.classesRead.insert(region.name);
                labels.classes.insert(region.name);
            }
        }
    }
    if (const auto& own = labels.shown.read.front(); own && own->set->from.format != nullptr) {
        work.editor.fresh.rule = own->set->from.format->rule;
        work.editor.fresh.boxRule = own->set->from.format->boxRule;
    }
    const io::Edition now = labels.files.contentsOf(labels.shown);
    work.editor.show(labels.files.keyOf(labels.shown.target), now.regions, now.marks);
    if (work.editor.edited()) {
        work.editor.refresh(now.regions, now.marks);
    }
    work.project.saved.items = work.document().items;
}

void adoptLabels(Work& work, Labels labels, Notices& notices) {
    work.tools.cancel();
    work.editor.reset(work.document().recipe, {}, {}, work.document().setup);
    const io::LabelSet& set = *labels.files.first();
    const std::string_view format = set.formatName();
    work.editor.fresh = {.rule = set.rule(),
                         .colored = format.empty() || format == "ImageJ" || format == "GeoJSON",
                         .bitmap = format == io::region_io::labelImageFormat().title};
    work.editor.shades = std::make_shared<document::ClassShades>();
    if (namesAreClasses(set)) {
        work.editor.fresh.className = "";
        // By the set's own list, so that a class has its colour whichever image is seen first.
        for (const std::string& name : set.classes()) {
            work.editor.shades->of(name);
        }
    }
    labels.revision = work.editor.revision();
    labels.edited.clear();
    work.labels = std::move(labels);
    listClasses(work);
    work.editor.watcher = [&](const std::string& image, const document::ItemList& items,
                              const std::vector<Mark>& marks) {
        notices.attempt([&] { passEdit(work, image, {document::sharesOf(items), marks}); });
    };
    showLabels(work);
    work.project.saved.marks = work.document().marks;
}

void addLabels(Work& work, std::shared_ptr<io::LabelSet> more, Notices& notices) {
    work.editor.commit();
    Labels labels = *work.labels;
    labels.files.add(std::move(more));
    labels.shown = labels.files.read(labels.shown.target, [&](const Error& error) {
        notices.post(Severity::Warning, error.what());
    });
    labels.agreed = false;
    std::vector<Mark> saved = work.project.saved.marks;
    adoptLabels(work, std::move(labels), notices);
    work.project.saved.marks = std::move(saved);
}

void dropLabels(Work& work) {
    work.labels.reset();
    work.editor.fresh = {};
    work.editor.watcher = [](auto&&...) {};
}

void followLabels(Work& work, Notices& notices) {
    if (!work.labels || !work.stack) {
        return;
    }
    Labels& labels = *work.labels;
    const io::RegionTarget target = targetOf(*work.frame());
    const io::RegionTarget& before = labels.shown.target;
    // Regions that serve every frame are fitted to each size, until they are edited.
    if (labels.files.keyOf(target) == work.editor.image() && labels.shown.read.front() &&
        (before.frames == target.frames || !labels.files.isPerFrame()) &&
        (before.size == target.size || work.editor.edited())) {
        return;
    }
    work.tools.cancel();
    work.editor.commit();
    labels.shown = labels.files.read(
        target, [&](const Error& error) { notices.post(Severity::Warning, error.what()); });
    work.project.imageSize = target.size;
    showLabels(work);
    if (!work.writesBack()) {
        work.project.saved.marks = work.document().marks;
    }
}

} // namespace txs::viewer
