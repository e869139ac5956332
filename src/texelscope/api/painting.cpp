#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "device/trip.hpp"
#include "frames.hpp"

namespace texelscope {

using namespace txs::api;
using txs::device::Drawing;
using txs::device::Frame;
using txs::device::Masks;

namespace {

txs::Number exactly(long double value) {
    return std::abs(value) < 0x1p65L && std::abs(value) > 0x1p53L
               ? txs::Number::ofWhole(static_cast<__int128_t>(value))
               : txs::Number(static_cast<double>(value));
}

void fillFrames(Backend& backend, const Strided& view, const Mask& mask, const FillValues& values,
                Side side) {
    txs::Fill whole{{}, side == Side::Outside};
    std::ranges::transform(values.each, std::back_inserter(whole.values), exactly);
    whole.values = fillValues(whole, view.format());
    txs::device::Device& device = backend.worker({&view});
    const PlacedMask inside(backend, mask, device, view.format().size());
    const Frames frames(backend, device, view, Frames::Use::Change);
    frames.inRuns(!inside.moves(), [&](Run run, txs::Image& scratch) {
        const Masks masks = inside.on(view.view().firstFrame + run.first);
        frames.inAnyOrder(run, scratch, [&](Frame frame, ChannelMap channelOf) {
            const auto channels = static_cast<std::size_t>(frame.format().channels);
            if (channels == whole.values.size() && !channelOf.reversed) {
                return device.fill(std::move(frame), masks, whole);
            }
            txs::Fill part{std::vector<txs::Number>(channels), whole.outside};
            for (std::size_t channel = 0; channel < channels; ++channel) {
                part.values[channel] = whole.values[channelOf(channel)];
            }
            return device.fill(std::move(frame), masks, part);
        });
    });
    frames.finish();
}

/// Empty if each region's is its place.
std::vector<std::uint64_t> ownNumbers(const Mask& mask) {
    std::vector<std::uint64_t> numbers = mask.labels();
    std::uint64_t place = 0;
    if (std::ranges::all_of(numbers, [&](std::uint64_t number) { return number == ++place; })) {
        numbers.clear();
    }
    return numbers;
}

void checkLabelsFit(std::uint64_t highest, txs::SampleType type) {
    using Type = txs::SampleType;
    const double most = !isFloating(type)   ? double{highestSample(type)}
                        : type == Type::F64 ? 0x1p53
                        : type == Type::F32 ? 0x1p24
                        : type == Type::F16 ? 0x1p11
                                            : 0x1p8;
    if (static_cast<double>(highest) > most) {
        throw txs::Error(fmt::format("{} samples hold {} labels, and these go up to {}; give a "
                                     "target with wider samples",
                                     toString(type), most, highest));
    }
}

void drawFrames(Backend& backend, const MutableView& target, const Mask& mask, Drawing drawing) {
    const Strided view = backend.check(target);
    const bool instances = drawing.of == Drawing::Of::Instances;
    if (view.format().channels != 1) {
        throw txs::Error("a mask is drawn in one channel; give a Grey target, or use fill");
    }
    if (instances && view.count() != mask.regions()) {
        throw txs::Error(
            fmt::format("the target needs a frame for each of {} regions, and it has {}",
                        mask.regions(), view.count()));
    }
    if (drawing.of == Drawing::Of::Labels) {
        checkLabelsFit(drawing.numbers.empty() ? mask.regions() : std::ranges::max(drawing.numbers),
                       view.format().type);
    } else {
        drawing.value = fillValues({{drawing.value}}, view.format()).front();
    }
    txs::device::Device& device = backend.worker({&view});
    const PlacedMask placed(backend, mask, device, view.format().size());
    const Frames frames(backend, device, view, Frames::Use::Change);
    const Masks each = instances ? placed.on(target.firstFrame) : Masks();
    frames.inRuns(instances || !placed.moves(), [&](Run run, txs::Image& scratch) {
        const Masks masks = !instances ? placed.on(target.firstFrame + run.first)
                            : run.count == view.count()
                                ? each
                                : Masks(each.frame(), {each.each()[run.first]});
        frames.inAnyOrder(run, scratch, [&](Frame frame, ChannelMap) {
            return device.drawInto(std::move(frame), masks, drawing);
        });
    });
    frames.finish();
}

} // namespace

Mask Device::maskFrom(const View& image) {
    return state_->call([&] {
        const Strided view = state_->check(image);
        txs::device::Device& own = state_->device();
        txs::device::Device& device = state_->worker({&view}, {.trueColors = true});
        const Frames frames(*state_, device, view);
        std::vector<Masks> made(view.count());
        frames.inRuns(true, [&](Run run, txs::Image& scratch) {
            frames.inTrueColors(run, scratch, [&](const Frame& frame) {
                made[run.first] = device.maskFrom(frame);
            });
        });
        if (!made.empty() && made[0].each().size() == made.size()) {
            return keepMasks(*state_, transfer(device, made[0], own));
        }
        std::vector<txs::device::Mask> all;
        all.reserve(made.size());
        for (const Masks& masks : made) {
            all.push_back(masks.each().front());
        }
        return keepMasks(*state_, transfer(device, Masks(view.format().size(), all), own));
    });
}

void Device::fill(const MutableView& image, const Mask& mask, const FillValues& values, Side side) {
    state_->call([&] { fillFrames(*state_, state_->check(image), mask, values, side); });
}

void Device::fillPoly(const MutableView& image, const std::vector<Region>& regions,
                      const FillValues& values, Side side) {
    state_->call([&] {
        const Strided view = state_->check(image);
        fillFrames(*state_, view, rasterizeOn(*state_, toEngine(regions), view.format().size()),
                   values, side);
    });
}

void Device::drawUnion(const MutableView& target, const Mask& mask, double value, Canvas canvas) {
    state_->call([&] {
        drawFrames(*state_, target, mask, {Drawing::Of::Union, canvas == Canvas::Zeros, value});
    });
}

void Device::drawLabels(const MutableView& target, const Mask& mask, Canvas canvas) {
    state_->call([&] {
        const std::vector<std::uint64_t> numbers = ownNumbers(mask);
        drawFrames(*state_, target, mask,
                   {Drawing::Of::Labels, canvas == Canvas::Zeros, 0, numbers});
    });
}

void Device::drawInstances(const MutableView& target, const Mask& mask, double value,
                           Canvas canvas) {
    state_->call([&] {
        drawFrames(*state_, target, mask, {Drawing::Of::Instances, canvas == Canvas::Zeros, value});
    });
}

} // namespace texelscope
