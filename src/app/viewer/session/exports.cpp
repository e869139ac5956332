#include "viewer/session/exports.hpp"

#include <array>

#include <fmt/core.h>
#include <imgui.h>

#include "core/error.hpp"
#include "device/trip.hpp"
#include "document/paths.hpp"
#include "document/snippets.hpp"
#include "engine/devices.hpp"
#include "engine/outputs.hpp"
#include "engine/timing_report.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "io/file_ledger.hpp"
#include "io/image/image_writer.hpp"
#include "io/paths.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

/// `write` runs on another thread, so it takes copies and not the session.
void writeInBackground(Session& session, const std::string& path,
                       const std::function<void()>& write) {
    session.tasks.start(
        "Writing " + document::fileName(path),
        [&session, path, write](Task&) -> Task::Finish {
            io::refuseIfRead(path);
            write();
            return [&session, path] { session.notices.post(Severity::Done, "Wrote " + path); };
        },
        true);
}

/// Writes what `make` gives on the device that the commands would use, with the regions set.
void writeProcessed(
    Session& session, const std::string& path, const Recipe& recipe,
    const std::function<device::Frame(device::Device&, ImageView, const device::Masks&)>& make) {
    const engine::Job job{.inputs = session.work.stack->inputs(), .recipe = recipe};
    const engine::DeviceRequest request{.options = {.threads = session.options.threads,
                                                    .textureLimit = session.options.textureLimit}};
    writeInBackground(
        session, path,
        [=, frame = session.work.stack->frame(), snapshot = session.work.document()] {
            const std::unique_ptr<device::Device> device = engine::openDevice(request, job).device;
            const ImageView image = frame->image.view();
            const device::Frame result =
                make(*device, image, device->rasterize(snapshot.regions(), image.format.size()));
            Image scratch;
            io::writeImage(path, device->pixels(result, scratch));
        });
}

std::vector<std::string> inputArguments(const Session& session) {
    std::vector<std::string> arguments;
    for (const std::string& path : session.work.stack->given()) {
        arguments.push_back(io::absolutePath(path));
    }
    const io::ReadOptions& read = session.options.read;
    if (!read.orient) {
        arguments.emplace_back("--no-orient");
    }
    if (!read.axes.empty()) {
        arguments.insert(arguments.end(), {"--axes", read.axes});
    }
    if (read.maxPixels != limits::defaultMaxPixels) {
        arguments.insert(arguments.end(), {"--max-pixels", std::to_string(read.maxPixels)});
    }
    return arguments;
}

void copyCommand(Session& session, std::vector<std::string> command) {
    const std::vector<std::string> inputs = inputArguments(session);
    command.insert(command.end(), inputs.begin(), inputs.end());
    copyText(session, document::commandLine(command), "the command line");
}

} // namespace

void exportImage(Session& session) {
    const Recipe recipe = session.work.wholeRecipe();
    const ImageFormat& format = session.work.frame()->image.format();
    const bool png = format.type != SampleType::F32 && !format.dataChannels;
    askToWrite(session, "Export the processed frame", png ? "-processed.png" : "-processed.tif",
               "The name picks the format: .png, .tif, .npy, .jpg, .webp, .bmp and others.",
               [&session, recipe](const std::string& path) {
                   writeProcessed(
                       session, path, recipe, [recipe](auto& device, ImageView image, auto& masks) {
                           return device::apply(device, device.import(image), masks,
                                                filters::planRecipe(recipe, image.format));
                       });
               });
}

void exportMask(Session& session, bool labels) {
    askToWrite(session, labels ? "Export the labels" : "Export the mask",
               labels ? "-labels.png" : "-mask.png",
               labels ? "16 bits, holding each region's number from 1. A later region wins."
                      : "255 inside any region. Name it .dat for bytes with no header.",
               [&session, labels](const std::string& path) {
                   io::checkMaskPath(path);
                   writeProcessed(session, path, {},
                                  [labels](auto& device, ImageView, auto& masks) {
                                      return device.draw(masks, labels);
                                  });
               });
}

void exportTable(Session& session) {
    askToWrite(session, "Export the table", ".csv",
               "Every region in every frame, as texelscope run prints it.",
               [&session](const std::string& path) {
                   engine::refuseTextOverImage(path);
                   const auto write = [&session,
                                       path](const std::shared_ptr<const Measurement>& done) {
                       writeInBackground(session, path, [path, done] { done->writeTable(path); });
                   };
                   if (session.measuring.whole && session.measuring.isCurrent(session.work)) {
                       write(session.measuring.latest);
                   } else {
                       measureAll(session, write);
                   }
               });
}

void exportRegions(Session& session, io::RegionFormat format) {
    // In the order of RegionFormat.
    constexpr std::array suffixes{".project.json", ".json",    ".coco.json",
                                  ".txt",          ".geojson", "-rois.zip"};
    askToWrite(session, "Export the regions", suffixes.at(static_cast<std::size_t>(format)), {},
               [&session, format](const std::string& path) {
                   const Frame& frame = *session.work.frame();
                   const io::RegionSet set{session.work.document().regions(),
                                           frame.image.format().size(), frame.path};
                   writeInBackground(
                       session, path, [=, tell = session.options.regionOptions.notice] {
                           for (const std::string& loss : io::writeRegions(path, format, set)) {
                               tell(loss);
                           }
                       });
               });
}

void exportTrace(Session& session) {
    askToWrite(session, "Save the trace", "-trace.json", "Perfetto and chrome://tracing open it.",
               [&session, events = session.profiling.latest->events](const std::string& path) {
                   engine::refuseTextOverImage(path);
                   writeInBackground(session, path, [=] { engine::writeTrace(path, events); });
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
        if (session.work.editor.selection().empty() || session.work.editor.isSelected(item.id)) {
            regions.push_back(*item.region);
        }
    }
    const std::string what =
        regions.size() == 1 ? "the region" : fmt::format("{} regions", regions.size());
    copyText(session, toText(regions), what + " as " + as);
}

void copyCommandLine(Session& session) {
    const Recipe& recipe = session.work.document().recipe;
    if (session.work.document().items.empty() && !recipe.fill && !recipe.limitToRegions) {
        std::vector<std::string> command{"measure"};
        for (FilterStep step : recipe.chain) {
            step.file = step.file.empty() ? "" : io::absolutePath(step.file);
            if (step.enabled) {
                command.insert(command.end(),
                               {"-f", filters::toString(session.work.shaders.resolve(step))});
            }
        }
        if (recipe.stage == Stage::Fragment) {
            command.insert(command.end(), {"--stage", "fragment"});
        }
        copyCommand(session, command);
        return;
    }
    const auto copy = [&session] {
        copyCommand(session, {"run", io::absolutePath(session.work.project.path)});
    };
    if (!session.work.unsaved() && !session.work.followed.source &&
        !session.work.project.path.empty() && document::pathExists(session.work.project.path)) {
        copy();
        return;
    }
    session.dialogs.prompts.push_back(
        {"Save the project first?",
         "The command reads the regions and filters from the project's file.",
         {{"Save and copy", [&session, copy] { save(session, false, copy); }}, {"Cancel"}}});
}

void copyComparison(Session& session) {
    const Comparison& comparison = *session.live.results->comparison;
    copyText(session,
             fmt::format("largest error\t{}\nPSNR dB\t{:.2f}\ndiffering samples\t{}\n"
                         "A ms\t{:.3f}\nB ms\t{:.3f}\n",
                         comparison.figures.largest, comparison.figures.psnr,
                         comparison.figures.differingSamples, comparison.seconds * 1e3,
                         comparison.rivalSeconds * 1e3),
             "the comparison");
}

} // namespace txs::viewer
