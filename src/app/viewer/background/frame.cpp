#include "viewer/background/frame.hpp"

#include <mutex>

#include <fmt/core.h>

#include "core/error.hpp"
#include "cpu/device.hpp"
#include "engine/job/step_files.hpp"
#include "engine/picture/previous.hpp"
#include "engine/projection/projected_stack.hpp"
#include "viewer/background/large/pyramid.hpp"

namespace txs::viewer {
namespace {

/// The frame before another, which is found only if a chain asks for it.
struct Predecessor {
    Predecessor(std::shared_ptr<const engine::InputList> list, io::ReadOptions read,
                bool ofProjection, const engine::Position& place,
                const std::shared_ptr<const Frame>& known)
        : inputs(std::move(list)), options(std::move(read)), projected(ofProjection),
          position(place), decoded(known) {}

    std::shared_ptr<const engine::InputList> inputs;
    io::ReadOptions options;
    bool projected;
    engine::Position position;
    /// While a stack plays, it has just been decoded.
    std::weak_ptr<const Frame> decoded;
    std::mutex mutex;
    bool found = false;
    std::shared_ptr<const StepImage> image{};

    std::shared_ptr<const StepImage> get() {
        const std::lock_guard lock(mutex);
        if (!found) {
            if (const std::shared_ptr<const Frame> frame = decoded.lock()) {
                // A copy, as holding the frame would hold each one before it too.
                const auto pixels = std::make_shared<Image>(Image::copyOf(frame->pixels));
                image =
                    std::make_shared<StepImage>(StepImage{pixels->view(), frame->missing, pixels});
            } else if (!projected) {
                engine::Input input = inputs->input(position.input, true);
                input.place.input = position.input;
                image = engine::PreviousFrames(inputs, options, false)
                            .before(*input.open(options), position.frame, input);
            } else if (position != engine::Position{}) {
                throw Error("with=previous needs the projection before this one; step back and on");
            }
            found = true;
        }
        return image;
    }
};

/// The frames of one input, for a shader whose buffers have to catch up.
struct EarlierFrames {
    EarlierFrames(const std::shared_ptr<const engine::InputList>& inputs,
                  const io::ReadOptions& options, bool projected, std::size_t input)
        : frames(inputs, options, projected), place{.place = {input}} {}

    std::mutex mutex;
    engine::PreviousFrames frames;
    engine::Input place;
};

} // namespace

FilterChain Frame::withImages(FilterChain chain) const {
    engine::loadStepImages(chain, *options);
    return chain;
}

bool Frame::fitsInMemory() const {
    return !windows || std::cmp_less_equal(format().size().area(), windows->mostPixels);
}

std::string Frame::whyNot(std::string_view work) const {
    return fmt::format("{}: {} needs the whole frame in memory{}", path, work,
                       fitsInMemory()
                           ? "; choose Hold the whole frame, under View"
                           : fmt::format(", and {}x{} is over the limit of {} pixels; crop it, "
                                         "export that part and open it",
                                         format().width, format().height, windows->mostPixels));
}

FrameReader::FrameReader(std::shared_ptr<const engine::InputList> inputs, io::ReadOptions options,
                         std::optional<engine::ProjectionSpec> projection)
    : inputs_(std::move(inputs)), options_(std::move(options)), projection_(projection) {
    // Regions are drawn at full resolution.
    options_.level = 0;
    if (!projection_) {
        options_.frames.reset();
    }
}

bool FrameReader::isLarge(const io::ImageFile& file, std::size_t frame) const {
    // Up to here a frame is read in about a second, and everything works on it.
    constexpr std::int64_t mostPixels = 1 << 26;
    constexpr std::size_t mostBytes = std::size_t{256} << 20;
    if (!engine::suitsWindows(file, options_.maxPixels)) {
        return false;
    }
    const io::FrameGrid grid = file.gridOf(frame);
    const std::int64_t pixels = grid.format.size().area();
    return grid.block != grid.format.size() &&
           (std::cmp_greater(pixels, options_.maxPixels) ||
            (!holdsWhole_ && (pixels > mostPixels || grid.format.bytes() > mostBytes)));
}

void FrameReader::openInWindows(const std::shared_ptr<io::ImageFile>& file, std::size_t index,
                                Frame& frame) const {
    engine::Picture& picture = frame;
    picture = engine::windowedPicture(*file, index, frame.path, options_.maxPixels);
    picture.fileInfo = info_;
    io::ReadOptions ofLevels = options_;
    ofLevels.inWindows = true;
    // Full resolution has told of anything odd.
    ofLevels.warn = nullptr;
    const auto open = [inputs = inputs_, input = openInput_, ofLevels](std::size_t level) {
        io::ReadOptions options = ofLevels;
        options.level = level;
        return inputs->input(input, options.difference).open(options);
    };
    frame.pyramid = std::make_shared<const Pyramid>(picture, file, index,
                                                    projection_ ? Pyramid::OpenLevel() : open);
}

std::shared_ptr<const Frame> FrameReader::read(engine::Position position) {
    auto frame = std::make_shared<Frame>();
    frame->path = inputs_->path(position.input);
    const double start = nowSeconds();
    // A failure closes the file, so that one that was rewritten is opened afresh.
    std::shared_ptr<io::ImageFile> file = std::move(file_);
    frame->version = document::FileVersion::of(frame->path);
    if (!file || openInput_ != position.input || openVersion_ != frame->version) {
        openVersion_ = frame->version;
        io::ReadOptions options = options_;
        options.inWindows = true;
        std::unique_ptr<io::ImageFile> opened =
            inputs_->input(position.input, options.difference).open(options);
        openInput_ = position.input;
        storedFrames_ = opened->info().frames;
        if (projection_) {
            host_ =
                host_ ? std::move(host_)
                      : std::make_shared<cpu::Device>(device::Options{.threads = options_.threads});
            opened = engine::projectedStack(std::move(opened), *projection_, *host_, frame->path,
                                            options_.warn);
        }
        // A large frame keeps its file, and so the device that projects it.
        file = {opened.release(), [host = host_](io::ImageFile* done) { delete done; }};
        info_ = std::make_shared<io::ImageInfo>(file->info());
        earlier_ = [all =
                        std::make_shared<EarlierFrames>(inputs_, options_, projection_.has_value(),
                                                        position.input)](std::size_t stored) {
            const std::lock_guard lock(all->mutex);
            return all->frames.stored(all->place, stored);
        };
    }
    frame->position = position;
    frame->options = std::make_shared<io::ReadOptions>(options_);
    frame->projection = projection_;
    frame->projectedFrames = storedFrames_ / std::max<std::size_t>(info_->frames, 1);
    const std::size_t index = std::min(position.frame, info_->frames - 1);
    if (isLarge(*file, index)) {
        openInWindows(file, index, *frame);
    } else {
        static_cast<engine::Picture&>(*frame) =
            engine::readPicture(*file, index, frame->path, frame->image);
    }
    // The frame outlives the file.
    frame->fileInfo = info_;
    const std::shared_ptr<const Frame> last = std::exchange(latest_, frame).lock();
    const bool follows = last && !last->windows && last->fileInfo == info_ &&
                         last->index + 1 == frame->index &&
                         file->originOf(index).file.info().seriesOf(frame->index).frame > 0;
    frame->previous = [before = std::make_shared<Predecessor>(
                           inputs_, options_, projection_.has_value(),
                           engine::Position{position.input, index}, follows ? last : nullptr)] {
        return before->get();
    };
    frame->earlier = earlier_;
    file_ = std::move(file);
    frame->decoding = {StageKind::Decode,    stageName(StageKind::Decode), Clock::Cpu, start,
                       nowSeconds() - start, frame->format().bytes()};
    return frame;
}

engine::Position stepped(engine::Position from, int direction, std::size_t frames,
                         std::size_t inputs) {
    if (direction > 0) {
        return from.frame + 1 < frames ? engine::Position{from.input, from.frame + 1}
                                       : engine::Position{(from.input + 1) % inputs, 0};
    }
    if (from.frame > 0) {
        return {from.input, from.frame - 1};
    }
    return {(from.input + inputs - 1) % inputs, inputs == 1 ? frames - 1 : 0};
}

} // namespace txs::viewer
