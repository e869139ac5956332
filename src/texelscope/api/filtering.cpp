#include "chain.hpp"
#include "device/trip.hpp"
#include "frames.hpp"

namespace texelscope {

using namespace txs::api;
using txs::device::Frame;

namespace {

/// Calls `work(run, plans, scratch, more scratch)` for each frame.
template <typename Work>
void eachFrame(const txs::device::Device& device, const Frames& frames, const Steps& steps,
               const Work& work) {
    const auto share = [&](std::size_t first, std::size_t end) {
        FramePlans plans(steps);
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

void filterFrames(Backend& backend, const Strided& source, const Steps& steps,
                  const Strided& target) {
    checkTarget(steps.output, target.format());
    checkFrameCounts(source, target);
    // Some devices can only copy by filtering.
    txs::device::Device& device = backend.worker({&source, &target}, {{.filters = true}, true});
    const Frames from(backend, device, source);
    const Frames to(backend, device, target, Frames::Use::Overwrite);
    eachFrame(device, from, steps,
              [&](Run run, FramePlans& plans, txs::Image& input, txs::Image& output) {
                  from.inTrueColors(run, input, [&](const Frame& frame) {
                      to.inTrueColors(run, output, [&](const Frame& into) {
                          return device.filter(frame, plans.next(device, frame),
                                               txs::Stage::Compute, into);
                      });
                  });
              });
    to.finish();
}

} // namespace

Image Device::filter(const View& source, const FilterChain& chain) {
    return state_->call([&] {
        const Strided from = state_->check(source);
        const auto steps = Steps::of(chain, from.view().shape);
        const auto make = [&] {
            return state_->device().filter(state_->lend(from, {}), steps->plans,
                                           txs::Stage::Compute);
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

void Device::filter(const View& source, const FilterChain& chain, const MutableView& target) {
    state_->call([&] {
        const Strided from = state_->check(source);
        const auto steps = Steps::of(chain, from.view().shape);
        MutableView result = target;
        result.shape.dataChannels = steps->output.dataChannels;
        filterFrames(*state_, from, *steps, state_->check(result));
    });
}

void Device::filterInside(const MutableView& image, const FilterChain& chain, const Mask& mask) {
    state_->call([&] {
        const Strided view = state_->check(image);
        const auto steps = Steps::of(chain, view.view().shape);
        txs::device::Device& device = state_->worker({&view}, {{.filters = true}, true});
        const PlacedMask inside(*state_, mask, device, view.format().size());
        const Frames frames(*state_, device, view, Frames::Use::Change);
        const auto change = [&](Run run, FramePlans& plans, txs::Image& scratch, txs::Image&) {
            frames.inTrueColors(run, scratch, [&](Frame frame) {
                const txs::RecipePlan recipe{.steps = plans.next(device, frame),
                                             .limitToRegions = true};
                return apply(device, std::move(frame), inside.on(image.firstFrame + run.first),
                             recipe);
            });
        };
        eachFrame(device, frames, *steps, change);
        frames.finish();
    });
}

} // namespace texelscope
