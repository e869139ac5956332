#include "viewer/session/loading.hpp"

#include "core/error.hpp"
#include "document/paths.hpp"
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

std::optional<Project> projectIn(const std::string& path) {
    try {
        return io::readProject(path);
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

void loadRegions(const std::string& path, const ViewerOptions& options, const Frame* shown,
                 Loaded& into) {
    const auto frame = [&] { return into.stack ? into.stack->frame().get() : shown; };
    const auto target = [&] {
        return frame() != nullptr ? io::RegionTarget{frame()->path, frame()->image.format().size()}
                                  : io::RegionTarget{};
    };
    if (io::isRawMaskPath(path)) {
        into.regions.push_back(
            io::openMask(path, options.regionOptions)->regionsFor(target())->regions.at(0));
        into.labels.reset();
        return;
    }
    Labels labels{std::make_shared<io::LabelSet>(path, options.regionOptions)};
    if (!target().size) {
        if (const auto beside = imageBeside(path, labels.set->read({})->set.imagePath)) {
            into.stack = openStack({*beside}, options.read, into.errors);
        }
    }
    labels.shown = labels.set->read(frame() != nullptr ? labels.targetFor(*frame()) : target());
    const std::vector<Region>& regions = labels.shown->set.regions;
    if (regions.empty() && labels.set->isPerImage()) {
        options.regionOptions.notice(path + ": it has no regions for " + target().imagePath +
                                     " yet");
    }
    into.labels = into.regions.empty() ? std::optional(labels) : std::nullopt;
    into.regions.insert(into.regions.end(), regions.begin(), regions.end());
    const std::vector<Mark>& marks = labels.shown->set.marks;
    into.marks.insert(into.marks.end(), marks.begin(), marks.end());
}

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
                loaded.project = checked(io::readProject(request.project), request.project);
            }
            // Not reached for a file that could not be read, which Ctrl+S must not replace.
            loaded.projectPath = request.project;
        }
    });

    std::vector<std::string> images;
    std::vector<std::string> regionFiles;
    for (const std::string& path : request.paths) {
        if (hasExtension(path, {".glsl", ".frag", ".comp"})) {
            loaded.shaders.push_back(path);
        } else if (!hasExtension(path, {".json", ".geojson", ".zip", ".roi", ".csv", ".txt", ".xml",
                                        ".dat", ".raw"}) ||
                   engine::holdsImages(path)) {
            images.push_back(path);
        } else if (auto project = loaded.project ? std::nullopt : projectIn(path)) {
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
    loaded.projectStamp =
        request.recovered ? request.recovered->projectStamp : io::fileStamp(loaded.projectPath);
    if (images.empty() && loaded.project && !loaded.project->image.empty()) {
        images.push_back(loaded.project->image);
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
    // Regions meant for an image that failed would land on the wrong one.
    for (std::size_t i = 0; (loaded.stack || images.empty()) && i < regionFiles.size(); ++i) {
        attempt([&] { loadRegions(regionFiles[i], options, shown, loaded); });
    }
    if (request.recovered && !request.recovered->labels.empty()) {
        // A failure ends the whole opening, which leaves the work on offer.
        loaded.labels = {io::LabelSet::recover(request.recovered->labels, options.regionOptions)};
        // Lines that were there first would keep the labels' file from being taken on.
        loaded.project->marks.clear();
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
