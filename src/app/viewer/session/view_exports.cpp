#include "viewer/session/view_exports.hpp"

#include "core/error.hpp"
#include "device/trip.hpp"
#include "document/paths.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/devices.hpp"
#include "engine/figure/figure.hpp"
#include "engine/objects/finder.hpp"
#include "engine/picture/missing_samples.hpp"
#include "engine/profile/profile_table.hpp"
#include "filters/catalogue.hpp"
#include "io/file.hpp"
#include "io/image/image_writer.hpp"
#include "viewer/background/batch_task.hpp"
#include "viewer/session/exports.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {

ViewSnapshot::ViewSnapshot(const Session& session, Recipe recipe)
    : frame_(session.work.stack->frame()), info_(frame_->info()),
      objects_(session.work.document().setup.objects), recipe_(std::move(recipe)),
      openDevice_(session.deviceFor(recipe_.chain)) {
    if (const std::optional<PixelSize>& given = session.work.document().setup.pixelSize) {
        info_.metadata.correctPixelSize(*given);
        for (Series& series : info_.series) {
            series.metadata.correctPixelSize(*given);
        }
    }
    for (const document::Item& item : session.work.document().items) {
        if (!item.away) {
            drawn_.push_back(*item.region);
            drawn_.back().color = item.color();
        }
    }
}

std::vector<Region> ViewSnapshot::regions(device::Device& device) const {
    std::vector<Region> all = drawn_;
    if (objects_) {
        const std::vector<Region> found =
            engine::ObjectFinder(frame_->input(), *objects_, device.pool()).find(*objects_);
        all.insert(all.end(), found.begin(), found.end());
    }
    return all;
}

ViewSnapshot::Processed ViewSnapshot::process() const {
    const std::unique_ptr<device::Device> device = openDevice_();
    const ImageView image = frame_->image.view();
    const RecipePlan plan = filters::planRecipe(recipe_, image.format);
    Processed processed{regions(*device)};
    const bool untouched = plan.steps.empty() && !plan.fill;
    const device::Zones zones = device::zonesOf(
        *device, untouched ? std::span<const Region>() : processed.regions, image.format.size());
    const device::Frame result = device::apply(*device, device->import(image), zones, plan);
    processed.pixels = Image(result.format());
    device->download(result, processed.pixels.view());
    processed.missing =
        engine::missingAfter(plan, processed.regions, info_, image, frame_->missing);
    return processed;
}

Image ViewSnapshot::drawRegions(bool labels) const {
    const std::unique_ptr<device::Device> device = openDevice_();
    const device::Frame drawn =
        device->draw(device->rasterize(regions(*device), frame_->image.format().size()), labels);
    Image image(drawn.format());
    device->download(drawn, image.view());
    return image;
}

void exportFigure(Session& session) {
    const Recipe recipe = session.work.wholeRecipe();
    const auto write = [&session, recipe](const std::string& path) {
        std::vector<Mark> marks = session.work.document().marks;
        std::erase_if(marks, [&](const Mark& it) { return !session.work.isHere(it.position); });
        const engine::FigureStyle style{.crop = session.look.view.visiblePixels(),
                                        .bar = session.look.scaleBar};
        writeInBackground(session, path,
                          [path, marks, style, display = session.look.display,
                           view = ViewSnapshot(session, recipe)] {
                              ViewSnapshot::Processed frame = view.process();
                              const ImageFormat format = frame.pixels.format();
                              if (!frame.missing.empty()) {
                                  frame.pixels = frame.missing.asFloats(frame.pixels.view());
                              }
                              const std::optional<PixelSize>& pixel = view.metadata().pixelSize;
                              const Image figure = engine::drawFigure(
                                  {frame.pixels.view(), display.shadings(format),
                                   display.showsAlpha(format), frame.regions, marks, pixel},
                                  style);
                              io::writeImage(path, figure.view(), {.pixelSize = pixel});
                          });
    };
    askToWrite(session, "Export the view as a figure", "-figure.png",
               session.work.pixelSize()
                   ? "What the canvas shows, with one pixel for each of the image's."
                   : "It will have no scale bar, as the pixel size is unknown. Ctrl+U sets that.",
               write);
}

void exportLineProfiles(Session& session) {
    const Recipe recipe = session.work.wholeRecipe();
    const auto write = [&session, recipe](const std::string& path) {
        engine::refuseTextOverImage(path);
        std::vector<Mark> lines = session.work.document().marks;
        std::erase_if(lines, [](const Mark& it) { return it.kind != Mark::Kind::Line; });
        writeInBackground(
            session, path,
            [path, lines, byPosition = session.work.byPosition, warn = session.options.read.warn,
             view = ViewSnapshot(session, recipe)] {
                const ViewSnapshot::Processed frame = view.process();
                io::AtomicFile file(path);
                engine::Notices notices(warn);
                engine::ProfileTable(
                    engine::TableFormat::Csv,
                    [&](const std::string& rows) { file.write(std::as_bytes(std::span(rows))); },
                    notices)
                    .add(view.input(frame.pixels.view(), frame.missing), lines, byPosition);
                file.commit();
            });
    };
    askToWrite(session, "Export the line profiles", "-profile.csv",
               "Every line and channel in this frame, as texelscope profile prints them.", write);
}

void exportStack(Session& session) {
    const Frame& frame = *session.work.frame();
    if (!frame.derived.empty()) {
        exportImage(session);
        return;
    }
    engine::Job job = jobOf(session);
    auto inputs = std::make_shared<engine::InputList>();
    inputs->add(frame.path);
    job.inputs = inputs;
    job.table.reset();
    if (!job.recipe.fill && !engine::abilitiesFor(job.recipe.chain).filters) {
        job.regions.reset();
    }
    const auto write = [&session, job](const std::string& path) {
        engine::Job writing = job;
        writing.images = engine::ImageOutput{path};
        session.tasks.start(
            "Writing " + document::fileName(path),
            [&session, path, writing,
             openDevice = session.deviceFor(job.recipe.chain)](Task& task) -> Task::Finish {
                const std::string failure = runAsTask(writing, task, {}, [&](auto& observer) {
                    return engine::runBatch(writing, *openDevice(), observer);
                });
                if (!failure.empty()) {
                    throw Error(failure);
                }
                return [&session, path] { session.notices.post(Severity::Done, "Wrote " + path); };
            },
            true);
    };
    askToWrite(session, job.projection ? "Export the projection" : "Export the processed stack",
               job.projection ? "-projection.tif" : "-processed.tif",
               "A TIFF keeps the axes, the channels and the scale, as ImageJ reads them.", write);
}

} // namespace txs::viewer
