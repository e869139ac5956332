#include <functional>

#include "card_chain.hpp"
#include "cpu/device.hpp"
#include "device/trip.hpp"
#include "frames.hpp"

namespace texelscope {

using namespace txs::api;
using txs::device::Frame;

namespace {

/// Calls `work(run, plans, scratch, more scratch)` for each frame.
template <typename Work>
void eachFrame(Backend& backend, const txs::device::Device& device, const Frames& frames,
               const Steps& steps, const Work& work) {
    const auto share = [&](std::size_t first, std::size_t end) {
        FramePlans plans(backend, steps, frames.view(), {first, end - first});
        txs::Image input;
        txs::Image output;
        for (Run run{first}; run.first < end; ++run.first) {
            if (device.options().cancelled && device.options().cancelled()) {
                throw txs::Cancelled();
            }
            work(run, plans, input, output);
        }
    };
    steps.inTurn ? share(0, frames.view().count()) : frames.inShares(share);
}

/// Whether writing the target could change what is still to be read. A device sees to that within
/// a frame that it is lent both of.
bool endangers(const Strided& source, const Strided& target) {
    if (!source.onHost() || !target.onHost()) {
        return false;
    }
    const std::span<std::byte> read = source.extent();
    const std::span<std::byte> written = target.extent();
    if (!std::less()(read.data(), written.data() + written.size()) ||
        !std::less()(written.data(), read.data() + read.size())) {
        return false;
    }
    const bool frameOnFrame = read.data() == written.data() && read.size() == written.size() &&
                              source.view().strides.frame == target.view().strides.frame &&
                              source.layout() == target.layout();
    return !frameOnFrame;
}

void filterFrames(Backend& backend, const Strided& source, const Steps& given,
                  const Strided& target) {
    checkTarget(given.output, target.format());
    checkFrameCounts(source, target);
    if (endangers(source, target)) {
        Image copy = backend.Backend::allocate(source.view());
        filterFrames(backend, source, *Steps::of({}, source.view().shape), Strided(copy.view()));
        View apart = copy.view();
        apart.firstFrame = source.view().firstFrame;
        filterFrames(backend, Strided(apart), given, target);
        return;
    }
    // Some devices can only copy by filtering.
    txs::device::Device& device = backend.worker({&source, &target}, {{.filters = true}, true});
    const std::optional<Steps> bound = given.cardImages.empty()
                                           ? std::nullopt
                                           : std::optional(withImagesFor(backend, device, given));
    const Steps& steps = bound ? *bound : given;
    if (backend.filtersBatches() && &device == &backend.device() && !source.onHost() &&
        !target.onHost()) {
        filterBatch(backend, source, steps, target);
        return;
    }
    const Frames from(backend, device, source);
    const Frames to(backend, device, target, Frames::Use::Overwrite);
    auto* const cpu = steps.plans.empty() ? nullptr : dynamic_cast<txs::cpu::Device*>(&device);
    eachFrame(backend, device, from, steps,
              [&](Run run, FramePlans& plans, txs::Image& input, txs::Image& output) {
                  from.inTrueColors(run, input, [&](const Frame& frame) {
                      const Strided& view = to.view();
                      if (const auto planes = cpu != nullptr
                                                  ? view.planes(run.first, view.view().blueFirst)
                                                  : std::vector<txs::MutableImageView>();
                          !planes.empty()) {
                          cpu->filterToPlanes(frame, plans.next(device, frame), planes);
                          return;
                      }
                      to.inTrueColors(run, output, [&](const Frame& into) {
                          return device.filter(frame, plans.next(device, frame),
                                               txs::Stage::Compute, into);
                      });
                  });
              });
    to.finish();
}

} // namespace

Image Device::filter(const View& source, const Filters& chain) {
    return state_->call([&] {
        const Strided from = state_->check(source);
        const auto steps = stepsOn(*state_, chain, from);
        const auto make = [&] {
            txs::device::Device& device = state_->device();
            const Frame frame = state_->lend(from, {});
            FramePlans plans(*state_, *steps, from, {});
            return device.filter(frame, plans.next(device, frame), txs::Stage::Compute);
        };
        if (std::optional<Image> made = from.onHost() ? std::nullopt : state_->adopt(make, from)) {
            return std::move(*made);
        }
        View like = from.view();
        like.shape = toShape(steps->output, from.count());
        Image result = from.onHost() ? state_->State::allocate(like) : state_->allocate(like);
        filterFrames(*state_, from, *steps, Strided(result.view()));
        return result;
    });
}

void Device::filter(const View& source, const Filters& chain, const MutableView& target) {
    state_->call([&] {
        const Strided from = state_->check(source);
        const auto steps = stepsOn(*state_, chain, from);
        MutableView result = target;
        result.shape.dataChannels = steps->output.dataChannels;
        filterFrames(*state_, from, *steps, state_->check(result));
    });
}

void Device::filterInside(const MutableView& image, const Filters& chain, const Mask& mask) {
    state_->call([&] {
        const Strided view = state_->check(image);
        const auto steps = stepsOn(*state_, chain, view);
        txs::device::Device& device = state_->worker({&view}, {{.filters = true}, true});
        const PlacedMask inside(*state_, mask, device, view.format().size());
        const Frames frames(*state_, device, view, Frames::Use::Change);
        const Steps bound = withImagesFor(*state_, device, *steps);
        // One mask and one chain for all lets a card take the whole batch at once.
        if (state_->filtersBatches() && &device == &state_->device() && !view.onHost() &&
            view.count() > 0 && !inside.moves() && !bound.inTurn && !bound.varies() &&
            bound.output.type == view.format().type) {
            apply(device, state_->lend(view, {0, view.count()}), inside.on(0),
                  {.steps = bound.plans, .limitToRegions = true});
            return;
        }
        const auto change = [&](Run run, FramePlans& plans, txs::Image& scratch, txs::Image&) {
            frames.inTrueColors(run, scratch, [&](Frame frame) {
                const txs::RecipePlan recipe{.steps = plans.next(device, frame),
                                             .limitToRegions = true};
                return apply(device, std::move(frame), inside.on(image.firstFrame + run.first),
                             recipe);
            });
        };
        eachFrame(*state_, device, frames, bound, change);
        frames.finish();
    });
}

} // namespace texelscope
