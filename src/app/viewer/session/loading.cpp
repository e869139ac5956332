#include "viewer/session/loading.hpp"

#include <utility>

#include "core/error.hpp"
#include "dialects/description.hpp"
#include "dialects/files.hpp"
#include "document/labels_beside.hpp"
#include "document/paths.hpp"
#include "engine/inputs/blank.hpp"
#include "engine/inputs/members.hpp"
#include "filters/catalogue.hpp"
#include "io/paths.hpp"
#include "io/regions/project_file.hpp"
#include "io/strings.hpp"
#include "viewer/session/options.hpp"
#include "viewer/session/sample.hpp"

namespace txs::viewer {
namespace {

bool hasExtension(const std::string& path, std::initializer_list<std::string_view> extensions) {
    return !document::isFolder(path) && io::isAnyOf(io::extensionOf(path), extensions);
}

/// The panels need each step's definition. A value out of range is only a message on the canvas.
Project checked(Project project, const std::string& path) {
    try {
        for (const FilterStep& step : project.recipe.chain) {
            filters::find(step.name);
        }
        for (const SideB side = project.sideB.value_or(SideB{});
             const FilterStep& step : side.chain) {
            filters::find(step.name);
        }
    } catch (const Error& error) {
        throw FileError(path, error.what());
    }
    engine::optionsOfProject(project, path);
    return project;
}

std::optional<Project> projectIn(const std::string& path, const ViewerOptions& options) {
    try {
        return io::mayBeProject(path) ? std::optional(io::readProject(path, options.read.warn))
                                      : std::nullopt;
    } catch (const FileError&) {
        // Read as regions next, which reports a broken project too.
        return std::nullopt;
    }
}

/// Starts at the first input that can be read, so that one bad file does not bar a folder.
std::shared_ptr<Stack> openStack(const std::vector<std::string>& paths,
                                 const io::ReadOptions& options, std::vector<std::string>& errors,
                                 const std::optional<engine::ProjectionSpec>& projection = {},
                                 engine::Position start = {}) {
    constexpr std::size_t tries = 20;
    auto inputs = std::make_shared<engine::InputList>(engine::Selection{},
                                                      engine::InputList::Archives::Listed);
    for (const std::string& path : paths) {
        inputs->add(path);
    }
    inputs->keepOneOfEachSet(options.channelFiles);
    FrameReader reader(inputs, options, projection);
    const std::size_t first = start.input < inputs->size() ? start.input : 0;
    for (std::size_t input = first; input < std::min(inputs->size(), first + tries); ++input) {
        try {
            return std::make_shared<Stack>(paths, inputs, options,
                                           reader.read({input, input == first ? start.frame : 0}));
        } catch (const Error& error) {
            errors.emplace_back(error.what());
        }
    }
    return nullptr;
}

/// A minute of black frames, for a shader that reads none.
std::shared_ptr<Stack> blankStack(Size size) {
    const auto inputs = std::make_shared<engine::InputList>();
    inputs->addBlank(size, 3600);
    return std::make_shared<Stack>(std::vector{inputs->path(0)}, inputs, io::ReadOptions(),
                                   FrameReader(inputs, {}).read({}));
}

/// For a shader that is opened with no image: the sample, unless it reads none.
std::shared_ptr<Stack> stackForShader(const std::string& path, const ViewerOptions& options,
                                      std::vector<std::string>& errors) {
    document::ShaderFiles files;
    files.trust(path);
    const FilterStep step = files.resolve(FilterStep{.name = "shader", .file = path});
    if (!engine::needsNoInput({step})) {
        return openStack({writeSample().image}, {}, errors);
    }
    std::shared_ptr<Stack> blank = blankStack(options.shaderSize);
    const auto shader = dialects::describe(step.source);
    blank->playing =
        options.screenshot.empty() && (shader->time() != nullptr || shader->remembers());
    return blank;
}

/// The image of a region file that was opened by itself. The name in the file is often wrong.
std::optional<std::string> imageBeside(const std::string& regionFile, const std::string& named) {
    const std::string folder = document::folderOf(regionFile);
    std::vector<std::string> candidates{named,
                                        document::joinPath(folder, document::fileName(named))};
    for (const char* extension : {".png", ".jpg", ".jpeg", ".tif", ".tiff"}) {
        candidates.push_back(
            document::joinPath(folder, document::fileStem(regionFile) + extension));
    }
    for (const std::string& candidate : candidates) {
        if (io::hasImageExtension(candidate) && document::pathExists(candidate)) {
            return candidate;
        }
    }
    return std::nullopt;
}

/// Opens region files into `into`. `shown` is the frame that they are for, unless that has another.
class RegionLoader {
public:
    RegionLoader(const ViewerOptions& options, const Frame* shown, Loaded& into)
        : options_(options), shown_(shown), into_(into) {}

    /// Of those that give each image its own, the `leading` one takes new regions.
    void open(const std::string& path, bool leading) {
        if (io::isRawMaskPath(path)) {
            openMask(path);
            return;
        }
        auto set = std::make_shared<io::LabelSet>(path, options_.regionOptions);
        if (!target().size) {
            if (const auto beside = imageBeside(path, set->read({})->set->imagePath)) {
                into_.stack = openStack({*beside}, options_.read, into_.errors);
            }
        }
        const auto image = read(document::LabelFiles({set})).read.front();
        const io::RegionSet& own = *image->set;
        if (own.regions.empty() && own.marks.empty() && set->isPerImage() && !set->isPerFrame()) {
            options_.regionOptions.notice(path + ": it has no regions for " + target().imagePath +
                                          " yet");
        }
        std::ranges::move(shareRegions(image->set, own.regions), std::back_inserter(into_.regions));
        into_.marks.insert(into_.marks.end(), own.marks.begin(), own.marks.end());
        const bool first = set->isPerImage() && (leading || !hasDataSet());
        sets_.insert(first ? sets_.begin() : sets_.end(), std::move(set));
    }

    void openMask(const std::string& path) { masks_.push_back(path); }

    /// Files whose regions all serve every frame are merged, and are then a project's to keep.
    void finish() {
        if (hasDataSet() || (sets_.size() == 1 && masks_.empty())) {
            const bool named = into_.project && !into_.project->labels.empty();
            adopt(document::LabelFiles(sets_, named ? std::exchange(into_.project->marks, {})
                                                    : std::vector<Mark>()));
        }
        for (const std::string& path : masks_) {
            if (hasDataSet()) {
                throw FileError(path, "a mask is not shown beside a data set's own regions; import "
                                      "it as regions, from a PNG");
            }
            into_.regions.push_back(std::make_shared<const Region>(
                io::openMask(path, options_.regionOptions)->regionsFor(target())->regions.at(0)));
        }
    }

    void recover(const document::UnsavedWork& work) {
        for (const std::string& text : work.labels) {
            sets_.push_back(io::LabelSet::recover(text, options_.regionOptions));
        }
        // Lines that were there first would keep the labels' files from being taken on.
        into_.labels = {document::LabelFiles(sets_, std::exchange(into_.project->marks, {}))};
        into_.labels->shown.read.resize(sets_.size());
    }

private:
    [[nodiscard]] bool hasDataSet() const { return !sets_.empty() && sets_.front()->isPerImage(); }

    [[nodiscard]] io::RegionTarget target() const {
        const Frame* frame = into_.stack ? into_.stack->frame().get() : shown_;
        return frame != nullptr ? targetOf(*frame) : io::RegionTarget{};
    }

    [[nodiscard]] document::FrameLabels read(const document::LabelFiles& files) const {
        return files.read(target(), [](const Error&) { throw; });
    }

    void adopt(document::LabelFiles files) {
        files.openLines(options_.regionOptions);
        document::FrameLabels shown = read(files);
        into_.labels = {std::move(files), std::move(shown)};
    }

    const ViewerOptions& options_;
    const Frame* shown_;
    Loaded& into_;
    document::LabelFiles::Sets sets_;
    std::vector<std::string> masks_;
};

} // namespace

Loaded load(const OpenRequest& request, ViewerOptions options, const engine::OptionTexts& given,
            const Frame* shown) {
    Loaded loaded;
    const auto attempt = [&](const auto& step) {
        try {
            step();
        } catch (const Error& error) {
            loaded.errors.emplace_back(error.what());
        }
    };
    if (request.recovered) {
        loaded.project = request.recovered->project;
        loaded.projectPath = request.recovered->projectPath;
    }
    attempt([&] {
        if (!request.project.empty()) {
            if (document::pathExists(request.project)) {
                loaded.project =
                    checked(io::readProject(request.project, options.read.warn), request.project);
            }
            // Not reached for a file that could not be read, which Ctrl+S must not replace.
            loaded.projectPath = request.project;
        }
    });

    std::vector<std::string> images;
    std::vector<std::string> regionFiles;
    for (const std::string& path : request.paths) {
        if (dialects::isShaderPath(path) && !document::isFolder(path)) {
            loaded.shaders.push_back(path);
        } else if (!hasExtension(path, {".json", ".geojson", ".zip", ".roi", ".csv", ".txt", ".xml",
                                        ".dat", ".raw"}) ||
                   engine::holdsImages(path)) {
            images.push_back(path);
        } else if (auto project = loaded.project ? std::nullopt : projectIn(path, options)) {
            attempt([&] {
                loaded.project = checked(std::move(*project), path);
                loaded.projectPath = loaded.projectPath.empty() ? path : loaded.projectPath;
            });
        } else {
            regionFiles.push_back(path);
        }
    }
    if (!request.regions.empty()) {
        regionFiles.push_back(request.regions);
    }
    regionFiles.insert(regionFiles.end(), request.moreRegions.begin(), request.moreRegions.end());
    loaded.projectStamp =
        request.recovered ? request.recovered->projectStamp : io::fileStamp(loaded.projectPath);
    if (images.empty() && loaded.project && !loaded.project->image.empty()) {
        images = loaded.project->moreImages;
        images.insert(images.begin(), loaded.project->image);
    } else if (images.empty() && request.sample && !loaded.project) {
        attempt([&] {
            loaded.project = writeSample();
            images.push_back(loaded.project->image);
        });
    }
    std::optional<engine::ProjectionSpec> projection = request.projection;
    if (loaded.project) {
        loaded.options = engine::parseOptions(
            given, engine::optionsOfProject(*loaded.project, loaded.projectPath));
        const engine::JobOptions& own = loaded.options;
        useOptions(options, own);
        projection = own.along == engine::Along::Inputs ? std::nullopt : own.projectionSpec();
    }
    loaded.stack = openStack(images, options.read, loaded.errors, projection, request.position);
    attempt([&] {
        // A project's shader is not read until the user has agreed to it.
        if (images.empty() && loaded.project && loaded.project->imageSize &&
            engine::hasShader(loaded.project->recipe.chain)) {
            loaded.stack = blankStack(*loaded.project->imageSize);
        } else if (images.empty() && regionFiles.empty() && shown == nullptr &&
                   !loaded.shaders.empty()) {
            loaded.stack = stackForShader(loaded.shaders.front(), options, loaded.errors);
        }
    });
    if (loaded.project && regionFiles.empty()) {
        regionFiles = loaded.project->labels;
    }
    // A folder that is only being read again keeps the regions that it has.
    const bool bare = regionFiles.empty() && request.mask.empty() && options.regionRecipe.empty() &&
                      !loaded.project && loaded.projectPath.empty() && loaded.stack;
    if (bare && images.size() == 1 && document::isFolder(images.front()) &&
        (shown == nullptr || !shown->path.starts_with(document::joinPath(images.front(), "")))) {
        if (std::string own = document::labelsBeside(images.front(), *loaded.stack->inputs());
            !own.empty()) {
            regionFiles.push_back(std::move(own));
        }
    }
    RegionLoader regions(options, shown, loaded);
    if (request.recovered && !request.recovered->labels.empty()) {
        // A failure ends the whole opening, which leaves the work on offer.
        regions.recover(*request.recovered);
    } else if (loaded.stack || images.empty()) {
        // Regions meant for an image that failed would land on the wrong one.
        for (const std::string& path : regionFiles) {
            attempt([&] { regions.open(path, path == request.regions); });
        }
        if (!request.mask.empty()) {
            regions.openMask(request.mask);
        }
        attempt([&] { regions.finish(); });
    }
    return loaded;
}

std::string leadingName(const OpenRequest& request) {
    if (!request.paths.empty()) {
        return document::fileName(request.paths.front());
    }
    const std::string& other = request.project.empty() ? request.regions : request.project;
    return other.empty() ? "the image" : document::fileName(other);
}

} // namespace txs::viewer
