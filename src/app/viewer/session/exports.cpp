#include "viewer/session/exports.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <imgui.h>

#include "core/error.hpp"
#include "document/paths.hpp"
#include "document/snippets.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/objects/finder.hpp"
#include "engine/timing_report.hpp"
#include "io/file_ledger.hpp"
#include "io/image/image_writer.hpp"
#include "io/labels/instances.hpp"
#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/format.hpp"
#include "viewer/background/batch_task.hpp"
#include "viewer/session/options.hpp"
#include "viewer/session/saving.hpp"
#include "viewer/session/shown_regions.hpp"
#include "viewer/session/view_exports.hpp"

namespace txs::viewer {
namespace {

/// Null unless the file is there, and covers many images.
std::unique_ptr<io::LabelSet> dataSetAt(const std::string& path) {
    try {
        auto set = std::make_unique<io::LabelSet>(path);
        return set->isPerImage() ? std::move(set) : nullptr;
    } catch (const FileError&) {
        return nullptr;
    }
}

/// In a data set, it replaces only this image's. Returns a line for each thing that was lost.
std::vector<std::string> writeOrMerge(const std::string& path, const io::RegionFormat* format,
                                      io::RegionSet regions) {
    const bool wasRead = io::wasRead(io::fileStatus(path));
    const std::unique_ptr<io::LabelSet> set = dataSetAt(path);
    if (!set) {
        return wasRead ? throw io::OverwriteError(path) : io::writeRegions(path, *format, regions);
    }
    const auto image = set->read({regions.imagePath, regions.imageSize});
    if (image->set->from.format != format) {
        throw FileError(
            path, "it holds the regions of other images, in another format; give another name");
    }
    const std::vector<Region>& there = image->set->regions;
    for (Region& region : regions.regions) {
        const auto same = std::find(there.begin(), there.end(), region);
        region.origin = same != there.end() ? same->origin : 0;
    }
    set->edit(image, shareRegions(std::move(regions.regions)));
    std::vector<std::string> losses = set->save().notices;
    if (!regions.marks.empty()) {
        losses.push_back(path +
                         ": the lines and points were left out, as it has no place for them");
    }
    return losses;
}

/// A data set's file is for its own regions, and counted objects have no rows.
bool exportsObjects(const Work& work) {
    const document::Setup& setup = work.document().setup;
    return setup.objects && !setup.perRegion && !work.perImage();
}

/// As `texelscope regions` writes objects.
void suitObjectsTo(const io::RegionFormat& format, std::vector<Region>& regions) {
    using namespace io::region_io;
    for (Region& region : regions) {
        // The other formats trace a bitmap as they write it.
        if (&format == &cocoFormat() && region.parts.size() == 1 && region.parts[0].bitmap) {
            region = engine::outlined(region);
        }
    }
    if (&format == &cocoFormat() || format.name == "yolo") {
        classifyNumbered(regions);
    }
}

/// `command` is its name and any operands before the inputs.
void copyCommand(Session& session, std::vector<std::string> command, engine::JobOptions options) {
    options.read.threads = 0;
    const std::vector<std::string> flags = engine::commandWords(engine::spellOptions(options));
    command.insert(command.end(), flags.begin(), flags.end());
    for (const std::string& path : session.work.stack->given()) {
        const bool blank = session.work.stack->inputs()->isBlank();
        command.push_back(blank ? "--size=" + path : io::absolutePath(path));
    }
    copyText(session, document::commandLine(command), "the command line");
}

void copyMeasureCommand(Session& session) {
    engine::JobOptions options = optionsOnScreen(session);
    for (FilterChain* chain : {&options.recipe.chain, &options.regionRecipe.prepare}) {
        for (FilterStep& step : *chain) {
            step.file = step.file.empty() ? "" : io::absolutePath(step.file);
            for (auto& [key, operand] : step.images) {
                operand.path = operand.path.empty() ? "" : io::absolutePath(operand.path);
            }
        }
    }
    if (!options.regionRecipe.objects && options.regionFile.empty()) {
        options.regionRecipe = {};
    }
    if (options.recipe.stage != Recipe().stage && options.device.kind->can.shaders) {
        options.stage = options.recipe.stage;
    }
    options.regions.positions = options.regions.positions && !options.regionFile.empty();
    copyCommand(session, {"measure"}, std::move(options));
}

void copyRunCommand(Session& session) {
    engine::JobOptions options = optionsOnScreen(session);
    // These are in the project.
    options.recipe = {};
    options.regionRecipe = {};
    options.read.pixelSize.reset();
    options.regions.positions = options.regions.positions && !session.work.document().items.empty();
    copyCommand(session, {"run", io::absolutePath(session.work.project.path)}, std::move(options));
}

/// Whether `run` would give the table on screen. No flag can take back an option in the file.
bool projectIsAsShown(const Work& work) {
    const StoredOptions shown = work.shownOptions();
    return !work.unsaved() && !work.labels && !work.project.overridden &&
           !work.project.path.empty() && document::pathExists(work.project.path) &&
           std::ranges::all_of(work.project.options,
                               [&](const auto& option) { return shown.contains(option.first); });
}

} // namespace

void writeInBackground(Session& session, const std::string& path,
                       const std::function<void(Task&)>& write) {
    session.tasks.start(
        "Writing " + document::fileName(path),
        [&session, path, write](Task& task) -> Task::Finish {
            write(task);
            return [&session, path] { session.notices.post(Severity::Done, "Wrote " + path); };
        },
        true);
}

void exportImage(Session& session) {
    const Recipe recipe = session.work.wholeRecipe();
    session.live.device.checkCanRun(recipe.chain);
    const ImageFormat& format = session.work.frame()->format();
    const bool png = !session.work.frame()->pyramid && format.type != SampleType::F32 &&
                     !format.dataChannels && !session.work.pixelSize() &&
                     !session.work.frame()->info().marksMissing;
    askToWrite(session, "Export the processed frame", png ? "-processed.png" : "-processed.tif",
               "The name picks the format: .png, .tif, .npy, .jpg, .webp, .bmp and others.",
               [&session, recipe](const std::string& path) {
                   writeInBackground(session, path,
                                     [path, view = ViewSnapshot(session, recipe)](Task& task) {
                                         view.write(path, task);
                                     });
               });
}

void exportMask(Session& session, bool labels) {
    askToWrite(session, labels ? "Export the labels" : "Export the mask",
               std::string(labels ? "-labels" : "-mask") +
                   (session.work.frame()->pyramid ? ".tif" : ".png"),
               labels ? "16 bits, holding each region's number from 1. A later region wins."
                      : "255 inside any region. Name it .dat for bytes with no header.",
               [&session, labels](const std::string& path) {
                   io::checkMaskPath(path);
                   writeInBackground(
                       session, path, [path, labels, view = ViewSnapshot(session, {})](Task& task) {
                           view.writeMask(
                               path, labels ? engine::MaskKind::Labels : engine::MaskKind::Union,
                               task);
                       });
               });
}

void exportTable(Session& session) {
    askToWrite(
        session, "Export the table", ".csv",
        session.work.frame()->derived.empty()
            ? "Every region in every frame, as texelscope run prints it."
            : "Every region in the " + session.work.frame()->derived +
                  ". Move to a frame for the table of each.",
        [&session](const std::string& path) {
            engine::refuseTextOverImage(path);
            const auto write = [&session, path](const std::shared_ptr<const Measurement>& done) {
                writeInBackground(session, path, [path, done](Task&) { done->writeTable(path); });
            };
            if (session.measuring.whole && session.measuring.isCurrent(session.work) &&
                session.measuring.columns == tableColumns(session) &&
                session.measuring.tableChoice == session.measuring.shownChoice()) {
                write(session.measuring.latest);
            } else {
                measureAll(session, write);
            }
        });
}

void exportRegions(Session& session, std::string_view formatName) {
    const io::RegionFormat* format = io::parseRegionFormat(formatName);
    // Beside an image, a bare .json is LabelMe's, and a bare .zip could be anything.
    const std::string suffix = (format->writeSet != nullptr       ? fmt::format(".{}", format->name)
                                : format->extensions[0] == ".zip" ? "-rois"
                                                                  : "") +
                               std::string(format->extensions[0]);
    const auto write = [&session, format](const std::string& path) {
        std::optional<Labels>& labels = session.work.labels;
        const auto own = session.work.writesBack() ? labels->shown.read.front() : nullptr;
        if (own && !exportsObjects(session.work) && labels->files.paths().size() == 1 &&
            own->set->from.format == format && document::isSameFile(path, own->set->from.file)) {
            labels->agreed = true;
            saveLabels(session);
            return;
        }
        const Frame& frame = *session.work.frame();
        io::RegionSet drawn{{}, frame.format().size(), frame.path};
        const document::Editor& editor = session.work.editor;
        const bool wereObjects =
            editor.holdsLabels() && !editor.fresh.bitmap && !editor.fresh.className;
        std::optional<ShownRegions> objects;
        if (exportsObjects(session.work)) {
            objects.emplace(session);
        }
        for (const document::Item& item : session.work.document().items) {
            if (!objects && (!item.away || item.region->frames->isEvery())) {
                drawn.regions.emplace_back(*item.region).frames = {};
            }
        }
        for (const Mark& mark : session.work.document().marks) {
            if (const std::optional<Mark> here = session.work.editor.placed(mark)) {
                drawn.marks.emplace_back(*here).frames = {};
            }
        }
        writeInBackground(
            session, path, [=, tell = session.options.regionOptions.notice](Task& task) {
                io::RegionSet set = drawn;
                if (objects) {
                    set.regions = objects->get(task).regions;
                }
                if (objects || wereObjects) {
                    suitObjectsTo(*format, set.regions);
                }
                for (const std::string& loss : writeOrMerge(path, format, std::move(set))) {
                    tell(loss);
                }
            });
    };
    askToWrite(session, "Export the regions", suffix,
               exportsObjects(session.work)
                   ? "The objects in this frame, and any region that has a row beside them."
                   : "This image's. In a COCO file that exists, the other images keep theirs.",
               write, [](auto&) { return true; });
}

void exportTrace(Session& session) {
    askToWrite(session, "Save the trace", "-trace.json", "Perfetto and chrome://tracing open it.",
               [&session, events = session.profiling.latest->events](const std::string& path) {
                   engine::refuseTextOverImage(path);
                   writeInBackground(session, path,
                                     [=](Task&) { engine::writeTrace(path, events); });
               });
}

void copyText(Session& session, const std::string& text, const std::string& what) {
    ImGui::SetClipboardText(text.c_str());
    session.notices.post(Severity::Done, "Copied " + what);
}

void copyRegions(Session& session, std::string (*toText)(const std::vector<Region>&),
                 const char* as) {
    std::vector<Region> regions;
    for (const document::Item& item : session.work.document().items) {
        if (session.work.editor.selection().empty() ? !item.away
                                                    : session.work.editor.isSelected(item.id)) {
            regions.push_back(*item.region);
        }
    }
    const std::string what =
        regions.size() == 1 ? "the region" : fmt::format("{} regions", regions.size());
    session.work.copied = {toText(regions), regions};
    copyText(session, session.work.copied.first, what + " as " + as);
}

void copyCommandLine(Session& session) {
    const Recipe& recipe = session.work.document().recipe;
    const bool perImage = session.work.perImage();
    if (perImage && (recipe.fill || recipe.limitToRegions)) {
        throw Error("no one command fills or limits the filters and measures each image's own "
                    "regions; see texelscope fill and filter");
    }
    if (perImage && session.work.labels->files.paths().size() > 1) {
        throw Error("a command takes one region file; export the table, or open each by itself");
    }
    // It refuses what no table can be made of.
    jobOf(session);
    if (perImage ||
        (session.work.document().items.empty() && !recipe.fill && !recipe.limitToRegions)) {
        // The command reads the labels from their files.
        saveLabels(session, [&session] { copyMeasureCommand(session); });
        return;
    }
    const auto copy = [&session] { copyRunCommand(session); };
    if (projectIsAsShown(session.work)) {
        copy();
        return;
    }
    session.dialogs.prompts.push_back(
        {"Save the project first?",
         "The command reads the regions and filters from the project's file.",
         {{"Save and copy", [&session, copy] { saveProject(session, false, copy); }}, {"Cancel"}}});
}

void copyComparison(Session& session) {
    const Comparison& comparison = session.live.results->comparison;
    const engine::ErrorFigures all = comparison.errors->of(-1);
    std::string text =
        fmt::format("largest error\t{}\nPSNR dB\t{:.2f}\nSSIM\t{}\ndiffering samples\t{}\n",
                    all.largest().value_or(NAN), all.psnr().value_or(NAN), all.ssim().value_or(NAN),
                    all.totals.differing + all.totals.lone);
    if (!comparison.partner.frame) {
        text += fmt::format("A ms\t{:.3f}\nB ms\t{:.3f}\n", comparison.seconds * 1e3,
                            comparison.rivalSeconds * 1e3);
    }
    copyText(session, text, "the comparison");
}

} // namespace txs::viewer
