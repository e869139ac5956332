#include "engine/picture/previous.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/tiles/windows.hpp"

namespace txs::engine {
namespace {

/// With `mostPixels`, a large frame is left in its file.
std::shared_ptr<const StepImage> stepImageOf(std::shared_ptr<io::ImageFile> file, std::size_t frame,
                                             std::optional<std::uint64_t> mostPixels) {
    // A step could turn a marked NaN into a number.
    const auto marked = [marks = file->info().marksMissing](const ImageFormat& format) {
        return marks && isFloating(format.type);
    };
    if (mostPixels && suitsWindows(*file, *mostPixels)) {
        const bool nanIsMissing = marked(file->gridOf(frame).format);
        return windowedStepImage(std::move(file), frame, *mostPixels, nanIsMissing);
    }
    const auto pixels = std::make_shared<Image>();
    file->read(frame, *pixels);
    const ImageView view = pixels->view();
    return std::make_shared<StepImage>(StepImage{
        view,
        marked(view.format) ? MissingSamples::equalTo(view, NAN) : file->findMissing(frame, view),
        pixels});
}

} // namespace

PreviousFrames::PreviousFrames(std::shared_ptr<const InputList> inputs, io::ReadOptions options,
                               bool projected)
    : inputs_(std::move(inputs)), unsliced_(std::move(options)), projected_(projected) {
    sliced_ = unsliced_.frames.has_value();
    unsliced_.frames.reset();
    // The input's own turn gives its notices.
    unsliced_.warn = [](const std::string&) {};
}

void PreviousFrames::attach(Picture& picture, io::ImageFile& file, std::size_t frame,
                            const Input& input, bool foreseen) {
    const std::optional<std::uint64_t> mostPixels =
        picture.windows ? std::optional(picture.windows->mostPixels) : std::nullopt;
    const auto found = std::make_shared<std::optional<std::shared_ptr<const StepImage>>>();
    picture.previous = [=, this, &file, &input] {
        if (!*found) {
            const bool known = foreseen || file.originOf(frame).file.info().frames > 1;
            *found = known ? before(file, frame, input, mostPixels)
                           : before(file, frame, withBefore(input), mostPixels);
        }
        return **found;
    };
}

Input PreviousFrames::withBefore(const Input& input) const {
    const std::size_t entry = input.place.input;
    if (inputs_->isArchive(entry) || (entry > 0 && inputs_->isArchive(entry - 1))) {
        throw Error("its own project has with=previous, which cannot reach the image before it in "
                    "an archive; unpack that, or give the steps with --objects and --prepare");
    }
    return {.path = input.path, .before = inputs_->before(entry), .place = input.place};
}

std::shared_ptr<const StepImage> PreviousFrames::before(io::ImageFile& file, std::size_t frame,
                                                        const Input& input,
                                                        std::optional<std::uint64_t> mostPixels) {
    const io::ImageFile::Origin origin = file.originOf(frame);
    const bool inStack = origin.file.info().frames > 1;
    if (inStack && origin.file.info().seriesOf(origin.frame).frame == 0) {
        return nullptr;
    }
    if (frame > 0 && file.originOf(frame - 1).frame + 1 == origin.frame) {
        return stepImageOf({std::shared_ptr<void>(), &file}, frame - 1, mostPixels);
    }
    if (!inStack && !input.before && !unsliced_.difference) {
        return nullptr;
    }
    if (projected_ || (!inStack && unsliced_.difference)) {
        throw Error(
            fmt::format("with=previous cannot reach the frame before this one; first write the {}",
                        projected_ ? "projections" : "differences"));
    }
    if (!inStack) {
        const std::shared_ptr<io::ImageFile> single = input.before->open(unsliced_);
        return single->info().frames == 1 ? stepImageOf(single, 0, mostPixels) : nullptr;
    }
    return stored(input, origin.frame - 1, mostPixels);
}

std::shared_ptr<const StepImage> PreviousFrames::stored(const Input& input, std::size_t index,
                                                        std::optional<std::uint64_t> mostPixels) {
    const Position& place = input.place;
    const bool member = inputs_->isArchive(place.input);
    if (projected_ || (member && !sliced_)) {
        throw Error(fmt::format(
            "a shader that keeps buffers cannot reach the frames before this one; first {}",
            projected_ ? "write the projections" : "unpack the archive"));
    }
    if (const std::pair at(place.input, place.member); !whole_ || wholeInput_ != at) {
        whole_ = member ? io::openImage(input.content->part(input.path, 0, input.content->size()),
                                        unsliced_)
                        : inputs_->input(place.input).open(unsliced_);
        wholeInput_ = at;
    }
    return stepImageOf(whole_, index, mostPixels);
}

} // namespace txs::engine
