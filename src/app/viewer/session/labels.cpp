#include "viewer/session/labels.hpp"

#include "io/paths.hpp"

namespace txs::viewer {
namespace {

/// Those of a label image are values, and a single file of shapes names each for itself.
bool namesAreClasses(const io::LabelSet& set) {
    const std::string_view format = set.formatName();
    return format == "COCO" || format == "YOLO" ||
           (set.isPerImage() && (format == "LabelMe" || format == "GeoJSON"));
}

class SparseLabels final : public io::RegionSource {
public:
    explicit SparseLabels(std::shared_ptr<io::RegionSource> source) : source_(std::move(source)) {}

    std::shared_ptr<const io::RegionSet> regionsFor(const io::RegionTarget& target) override {
        try {
            return source_->regionsFor(target);
        } catch (const io::Unlabelled&) {
            return none_;
        }
    }
    [[nodiscard]] bool isPerImage() const override { return source_->isPerImage(); }

private:
    std::shared_ptr<io::RegionSource> source_;
    std::shared_ptr<const io::RegionSet> none_ = std::make_shared<io::RegionSet>();
};

void show(Work& work, const std::string& image) {
    Labels& labels = *work.labels;
    const std::vector<Region> regions =
        labels.shown ? labels.set->regionsOf(*labels.shown) : std::vector<Region>();
    for (const Region& region : regions) {
        labels.classes.insert(region.name);
    }
    work.editor.show(image, regions);
    work.project.saved.items = work.document().items;
}

} // namespace

void adoptLabels(Work& work, Labels labels, Notices& notices) {
    work.tools.cancel();
    work.editor.reset(work.document().recipe, {});
    const std::vector<std::string> classes = labels.set->classes();
    labels.classes = {classes.begin(), classes.end()};
    work.editor.fresh = {labels.set->rule()};
    if (namesAreClasses(*labels.set)) {
        work.editor.fresh.className = classes.empty() ? "object" : classes.front();
    }
    labels.revision = work.editor.revision();
    work.labels = std::move(labels);
    work.editor.watcher = [&](const std::string& image, const std::vector<document::Item>& items) {
        Labels& open = *work.labels;
        open.revision = work.editor.revision();
        notices.attempt([&] {
            const auto read = image == work.editor.image() ? open.shown : open.set->read({image});
            if (!read) {
                throw FileError(open.set->path(), "this image's regions could not be read from it, "
                                                  "so this edit cannot be saved there");
            }
            open.set->edit(read, document::regionsOf(items));
        });
    };
    const std::string image = work.labels->shown ? work.labels->shown->target.imagePath : "";
    show(work, work.perImage() && !image.empty() ? io::absolutePath(image) : "");
}

std::shared_ptr<io::RegionSource> regionsOfEachImage(const Labels& labels) {
    return std::make_shared<SparseLabels>(labels.set->snapshot());
}

void dropLabels(Work& work) {
    work.labels.reset();
    work.editor.fresh = {};
    work.editor.watcher = [](auto&, auto&) {};
}

void followLabels(Work& work, Notices& notices) {
    if (!work.labels || !work.stack) {
        return;
    }
    Labels& labels = *work.labels;
    const io::RegionTarget target{work.frame()->path, work.frame()->image.format().size()};
    const std::string image = work.perImage() ? io::absolutePath(target.imagePath) : "";
    // Regions that serve every frame are fitted to each size, until they are edited.
    if (image == work.editor.image() && labels.shown &&
        (labels.shown->target.size == target.size || work.editor.edited())) {
        return;
    }
    work.tools.cancel();
    work.editor.commit();
    labels.shown.reset();
    try {
        labels.shown = labels.set->read(target);
    } catch (const Error& error) {
        notices.post(Severity::Warning, error.what());
    }
    work.project.imageSize = target.size;
    show(work, image);
}

} // namespace txs::viewer
