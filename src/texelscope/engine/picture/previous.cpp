#include "engine/picture/previous.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::engine {
namespace {

std::shared_ptr<const StepImage> stepImageOf(io::ImageFile& file, std::size_t frame) {
    const auto pixels = std::make_shared<Image>();
    file.read(frame, *pixels);
    const ImageView view = pixels->view();
    // A step could turn a marked NaN into a number.
    const bool marked = file.info().marksMissing && isFloating(view.format.type);
    return std::make_shared<StepImage>(StepImage{
        view, marked ? MissingSamples::equalTo(view, NAN) : file.findMissing(frame, view), pixels});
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

std::shared_ptr<const StepImage> PreviousFrames::before(io::ImageFile& file, std::size_t frame,
                                                        const Input& input) {
    const io::ImageFile::Origin origin = file.originOf(frame);
    const bool inStack = origin.file.info().frames > 1;
    if (inStack && origin.file.info().seriesOf(origin.frame).frame == 0) {
        return nullptr;
    }
    if (frame > 0 && file.originOf(frame - 1).frame + 1 == origin.frame) {
        return stepImageOf(file, frame - 1);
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
        const std::unique_ptr<io::ImageFile> single = input.before->open(unsliced_);
        return single->info().frames == 1 ? stepImageOf(*single, 0) : nullptr;
    }
    return stored(input, origin.frame - 1);
}

std::shared_ptr<const StepImage> PreviousFrames::stored(const Input& input, std::size_t index) {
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
    return stepImageOf(*whole_, index);
}

} // namespace txs::engine
