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
    [[nodiscard]] bool isPerFrame() const override { return source_->isPerFrame(); }

private:
    std::shared_ptr<io::RegionSource> source_;
    std::shared_ptr<const io::RegionSet> none_ = std::make_shared<io::RegionSet>();
};

/// `sheet` is as document::Editor::image names it, which is the set's key.
io::RegionTarget targetOf(const Labels& labels, const std::string& sheet) {
    if (!labels.set->isPerFrame() || !labels.shown) {
        return {sheet};
    }
    io::RegionTarget target = labels.shown->target;
    std::size_t digits = 0;
    target.frame = std::stoul(sheet, &digits);
    target.imagePath = digits < sheet.size() ? sheet.substr(digits) : target.imagePath;
    return target;
}

void show(Work& work, const std::string& image) {
    Labels& labels = *work.labels;
    const std::vector<Region> regions =
        labels.shown ? labels.set->regionsOf(*labels.shown) : std::vector<Region>();
    for (const Region& region : regions) {
        labels.classes.insert(region.name);
    }
    work.project.saved.marks = labels.shown ? labels.shown->set.marks : std::vector<Mark>();
    work.editor.show(image, regions, work.project.saved.marks);
    work.project.saved.items = work.document().items;
}

} // namespace

void adoptLabels(Work& work, Labels labels, Notices& notices) {
    work.tools.cancel();
    work.editor.reset(work.document().recipe, {}, {}, work.document().setup);
    const std::vector<std::string> classes = labels.set->classes();
    labels.classes = {classes.begin(), classes.end()};
    const std::string_view format = labels.set->formatName();
    work.editor.fresh = {.rule = labels.set->rule(),
                         .colored = format.empty() || format == "ImageJ" || format == "GeoJSON"};
    if (namesAreClasses(*labels.set)) {
        work.editor.fresh.className = classes.empty() ? "object" : classes.front();
    }
    labels.revision = work.editor.revision();
    work.labels = std::move(labels);
    work.editor.watcher = [&](const std::string& image, const std::vector<document::Item>& items) {
        Labels& open = *work.labels;
        open.revision = work.editor.revision();
        notices.attempt([&] {
            const auto read =
                image == work.editor.image() ? open.shown : open.set->read(targetOf(open, image));
            if (!read) {
                throw FileError(open.set->path(), "this image's regions could not be read from it, "
                                                  "so this edit cannot be saved there");
            }
            open.set->edit(read, document::regionsOf(items));
        });
    };
    show(work, work.labels->shown ? work.labels->set->keyOf(work.labels->shown->target) : "");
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
    const io::RegionTarget target = labels.targetFor(*work.frame());
    const std::string image = labels.set->keyOf(target);
    // Regions that serve every frame are fitted to each size, until they are edited.
    if (image == work.editor.image() && labels.shown &&
        labels.shown->target.frames == target.frames &&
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
