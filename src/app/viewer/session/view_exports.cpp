#include "viewer/session/view_exports.hpp"

#include "core/error.hpp"
#include "document/paths.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/devices.hpp"
#include "engine/figure/figure.hpp"
#include "engine/picture/feedback.hpp"
#include "engine/picture/frame_regions.hpp"
#include "engine/picture/frame_work.hpp"
#include "engine/profile/profile_table.hpp"
#include "engine/projection/projected_stack.hpp"
#include "io/file.hpp"
#include "io/image/image_writer.hpp"
#include "viewer/background/batch_task.hpp"
#include "viewer/session/exports.hpp"
#include "viewer/session/large_exports.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

void writeBatch(const engine::Job& job, device::Device& device, Task& task) {
    const std::string failure = runAsTask(
        job, task, {}, [&](auto& observer) { return engine::runBatch(job, device, observer); });
    if (!failure.empty()) {
        throw Error(failure);
    }
}

/// Every frame of the file on screen, as a batch writes them.
void askToWriteFrames(Session& session, std::string title, const std::string& suffix,
                      std::string hint) {
    engine::Job job = jobOf(session);
    auto inputs = std::make_shared<engine::InputList>();
    inputs->add(session.work.frame()->path);
    job.inputs = session.work.stack->inputs()->isBlank() ? session.work.stack->inputs() : inputs;
    job.table.reset();
    if (!job.recipe.fill && !engine::abilitiesFor(job.recipe.chain).filters) {
        job.regions.reset();
    }
    const auto write = [&session, job](const std::string& path) {
        engine::Job writing = job;
        writing.images = engine::ImageOutput{path};
        writeInBackground(session, path,
                          [writing, openDevice = session.deviceFor(job.recipe.chain)](Task& task) {
                              writeBatch(writing, *openDevice(), task);
                          });
    };
    askToWrite(session, std::move(title), suffix, std::move(hint), write);
}

} // namespace

ViewSnapshot::ViewSnapshot(const Session& session, Recipe recipe)
    : frame_(session.work.stack->frame()),
      picture_(frame_->withPixelSize(session.work.document().setup.pixelSize)),
      regions_(session), job_{.read = session.options.read, .recipe = std::move(recipe)},
      openDevice_(session.deviceFor(job_.recipe.chain)) {
    job_.read.pixelSize = session.work.document().setup.pixelSize;
}

void ViewSnapshot::process(Task& task, const Use& use) const {
    const std::unique_ptr<device::Device> opened = openDevice_();
    device::Device* device =
        isKernelType(picture_.pixels.format.type) ? opened.get() : &opened->host();
    engine::Notices unsaid({});
    const auto regions =
        engine::regionsOn(picture_, *engine::fixedRegions(regions_.get(task)), *device, unsaid);
    Recipe recipe = job_.recipe;
    recipe.chain = frame_->withImages(recipe.chain);
    const RecipePlan plan = engine::Feedback().plan(*device, recipe, picture_);
    const engine::Ground ground(picture_, plan);
    const engine::Processed processed =
        engine::process(*device, picture_, engine::place(*device, regions, ground), plan);
    io::RegionSet followed = *regions;
    for (Region& region : followed.regions) {
        region = ground.follow(region);
    }
    for (Mark& mark : followed.marks) {
        mark = ground.follow(mark);
    }
    Image scratch;
    use(engine::pictureOf(*device, processed, picture_, scratch), followed, ground);
}

void ViewSnapshot::writeInTiles(engine::Job job, Task& task) const {
    job.projection = frame_->projection;
    if (job.projection && frame_->info().frames > 1) {
        throw FileError(frame_->path, "one of its projections is too large to be written by "
                                      "itself; export the stack, which has them all");
    }
    if (const auto index = static_cast<std::int64_t>(frame_->index); !job.projection) {
        job.read.frames = io::FrameSlice{index, index + 1};
    }
    auto inputs = std::make_shared<engine::InputList>();
    inputs->add(frame_->path);
    job.inputs = std::move(inputs);
    writeBatch(job, *openDevice_(), task);
}

void ViewSnapshot::writeAs(engine::Job job, const std::string& path, Task& task) const {
    job.images = engine::ImageOutput{path};
    job.regions = engine::fixedRegions(regions_.get(task));
    if (frame_->pyramid) {
        writeInTiles(std::move(job), task);
        return;
    }
    const std::unique_ptr<device::Device> device = openDevice_();
    engine::FrameWork work(job, *device);
    engine::FrameWork::Scratch scratch;
    const engine::FrameOutput output = work.run(picture_, path, scratch);
    // One frame has no axes.
    io::ImageInfo alone = picture_.info();
    alone.frames = 1;
    alone.metadata = engine::metadataOfProjection(picture_.metadata());
    alone.metadata.nodata = picture_.metadata().nodata;
    alone.series.clear();
    const std::unique_ptr<io::ImageWriter> writer =
        work.createImage(picture_.path, alone, path, output.pixels.format, {},
                         work.clashes(output.pixels, output.missing, alone, path));
    writer->append(output.pixels, output.missing);
    writer->finish();
}

void ViewSnapshot::write(const std::string& path, Task& task) const {
    writeAs(job_, path, task);
}

void ViewSnapshot::writeMask(const std::string& path, engine::MaskKind kind, Task& task) const {
    engine::Job job = job_;
    job.masks = engine::MaskSpec{kind};
    writeAs(std::move(job), path, task);
}

void exportFigure(Session& session, bool panels) {
    const Recipe recipe = session.work.wholeRecipe();
    const auto write = [&session, recipe, panels](const std::string& path) {
        const Rect visible = session.look.view.ofResult().visiblePixels();
        const bool large = session.work.frame()->pyramid != nullptr;
        const engine::FigureStyle style{.crop = large ? std::nullopt : std::optional(visible),
                                        .bar = session.look.scaleBar,
                                        .panels = panels};
        const auto draw = [path, style, display = session.look.display](
                              const engine::Picture& result, const io::RegionSet& set,
                              const engine::Ground&) {
            const ImageFormat& format = result.pixels.format;
            const std::optional<PixelSize>& pixel = result.metadata().pixelSize;
            Image scratch;
            const std::vector<engine::Shading> shadings = display.shadings(format);
            const Image figure = engine::drawFigure({result.withNanForMissing(scratch), shadings,
                                                     display.showsAlpha(format), set.regions,
                                                     set.marks, pixel, result.metadata().channels},
                                                    style);
            const engine::FigureLayout layout(format.size(), shadings.size(), pixel, style);
            io::writeImage(path, figure.view(), layout.describe({.pixelSize = pixel}));
        };
        if (!large) {
            writeInBackground(session, path,
                              [draw, view = ViewSnapshot(session, recipe)](Task& task) {
                                  view.process(task, draw);
                              });
            return;
        }
        writeInBackground(
            session, path,
            [=, warn = session.options.read.warn,
             view = LargeSnapshot(session, recipe)](Task& task) {
                if (const double scale = view.processPart(visible, task, draw); scale > 1) {
                    warn(path + ": it is drawn from level " + document::scaleName(scale) +
                         "; zoom in for full resolution");
                }
            });
    };
    askToWrite(session, "Export the view as a figure", "-figure.png",
               session.work.pixelSize()
                   ? "What the canvas shows. A small image is enlarged, so that its bar fits."
                   : "It will have no scale bar, as the pixel size is unknown. Ctrl+U sets that.",
               write);
}

void exportLineProfiles(Session& session) {
    const Recipe recipe = session.work.wholeRecipe();
    const auto write = [&session, recipe](const std::string& path) {
        engine::refuseTextOverImage(path);
        std::vector<Mark> lines = session.work.document().marks;
        std::erase_if(lines, [](const Mark& it) { return it.kind != Mark::Kind::Line; });
        std::function<void(Task&, const ViewSnapshot::Use&)> process;
        if (session.work.frame()->pyramid) {
            process =
                std::bind_front(&LargeSnapshot::processInWindows, LargeSnapshot(session, recipe));
        } else {
            process = std::bind_front(&ViewSnapshot::process, ViewSnapshot(session, recipe));
        }
        writeInBackground(session, path,
                          [path, lines, process, byPosition = session.work.byPosition,
                           warn = session.options.read.warn](Task& task) {
                              io::AtomicFile file(path);
                              engine::Notices notices(warn);
                              engine::ProfileTable table(engine::TableFormat::Csv, notices);
                              process(task, [&](const engine::Picture& result, const io::RegionSet&,
                                                const engine::Ground& ground) {
                                  std::vector<Mark> placed = lines;
                                  for (Mark& line : placed) {
                                      line = ground.follow(line);
                                  }
                                  const std::string text =
                                      table.header() + table.rows(result, placed, byPosition);
                                  file.write(std::as_bytes(std::span(text)));
                              });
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
    askToWriteFrames(session,
                     frame.projection ? "Export the projection" : "Export the processed stack",
                     frame.projection ? "-projection.tif" : "-processed.tif",
                     "A TIFF keeps the axes, the channels and the scale, as ImageJ reads them.");
}

void exportVideo(Session& session) {
    // H.264 is written in 8 bits.
    const bool deep = session.work.frame()->format().type != SampleType::U8;
    askToWriteFrames(
        session, "Export the processed video", deep ? "-processed.mkv" : "-processed.mp4",
        "Every frame, with its times and sound. .mp4 plays anywhere; .mkv loses nothing.");
}

} // namespace txs::viewer
