#include "cuda/filter.hpp"

#include <algorithm>

#include "core/pass_chain.hpp"
#include "cuda/chain_runner.hpp"

namespace txs::cuda {
namespace {

bool differOnlyInParameters(Chain a, Chain b) {
    const auto inputs = [](const StepInput& one, const StepInput& other) {
        return one.format == other.format && one.result == other.result &&
               !one.image == !other.image;
    };
    const auto shape = [](const ShaderPass& pass) {
        return std::tie(pass.file, pass.entry, pass.constants, pass.run, pass.invocations,
                        pass.type, pass.channels, pass.size, pass.reads, pass.picks);
    };
    const auto passes = [&](const ShaderPass& one, const ShaderPass& other) {
        return shape(one) == shape(other) && one.parameters.size() == other.parameters.size();
    };
    return std::ranges::equal(a, b, [&](const FilterPlan& one, const FilterPlan& other) {
        return one.output == other.output && one.reach == other.reach &&
               one.keepsAlpha == other.keepsAlpha && one.tableWords == other.tableWords &&
               std::ranges::equal(one.inputs, other.inputs, inputs) &&
               std::ranges::equal(one.passes, other.passes, passes);
    });
}

std::vector<const StepInput*> imageInputs(Chain steps) {
    std::vector<const StepInput*> found;
    for (const FilterPlan& plan : steps) {
        for (const StepInput& input : plan.inputs) {
            if (input.image) {
                found.push_back(&input);
            }
        }
    }
    return found;
}

auto layoutOf(const Pixels& pixels) {
    const View& view = pixels.view;
    return std::tuple(view.rowStride, view.planeStride, view.interleaved, view.planes,
                      view.sampleShift, pixels.blueFirst);
}

/// The further images of chains that share their launches. Those of each input are one image, or
/// lie evenly apart as the frames of a batch do.
class ImageBatches {
public:
    ImageBatches(Chain first, const ImageOnCard& imageOnCard) : imageOnCard_(imageOnCard) {
        for (const StepInput* input : imageInputs(first)) {
            batches_.emplace_back(input, imageOnCard(input->image));
        }
    }

    /// Those of the next chain, if they all follow on. If not, the frames so far stay as they are.
    bool extend(Chain next) {
        const std::vector<const StepInput*> inputs = imageInputs(next);
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            Pixels& batch = batches_[index].second;
            const Pixels own = imageOnCard_(inputs[index]->image);
            const auto distance =
                static_cast<std::int64_t>(addressOf(own.view.data) - addressOf(batch.view.data));
            if (layoutOf(own) != layoutOf(batch) ||
                (count_ > 1 && distance != count_ * batch.view.frameStride)) {
                return false;
            }
            batch.view.frameStride = distance / count_;
        }
        ++count_;
        return true;
    }

    /// Of an input of the first chain.
    [[nodiscard]] Pixels of(const StepInput& input) const {
        Pixels batch = std::ranges::find(batches_, &input, &Batch::first)->second;
        batch.view.frames = count_;
        return batch;
    }

private:
    using Batch = std::pair<const StepInput*, Pixels>;

    const ImageOnCard& imageOnCard_;
    std::vector<Batch> batches_;
    unsigned count_ = 1;
};

/// Whether the result may be written where it belongs. It may lie over the source if each pixel is
/// last read by the thread that writes it.
bool canWriteInPlace(const Pixels& from, std::span<const Chain> chains, const Pixels& to,
                     const ImageOnCard& imageOnCard) {
    const auto isPoint = [](const FilterPlan& plan) {
        return !plan.passes.empty() && plan.passes.back().kind() == ShaderPass::Kind::Point &&
               plan.reach == 0;
    };
    const bool over = from.meets(to);
    if (over && (from.view.data != to.view.data || from.view.frameStride != to.view.frameStride ||
                 layoutOf(from) != layoutOf(to))) {
        return false;
    }
    return std::ranges::all_of(chains, [&](Chain chain) {
        return (!over || std::ranges::all_of(chain, isPoint)) &&
               std::ranges::none_of(imageInputs(chain), [&](const StepInput* input) {
                   return imageOnCard(input->image).meets(to);
               });
    });
}

} // namespace

void filter(Queue& queue, const Pixels& from, std::span<const Chain> chains, const Pixels& to,
            const ImageOnCard& imageOnCard) {
    if (to.view.frames == 0 || to.area.empty()) {
        return;
    }
    if (!canWriteInPlace(from, chains, to, imageOnCard)) {
        const View& view = to.view;
        const ImageFormat format{view.width, view.height,
                                 static_cast<int>(view.planes * view.interleaved),
                                 static_cast<SampleType>(view.sampleShift)};
        const Pixels apart = Pixels::scratch(queue, format, to.area, view.frames);
        filter(queue, from, chains, apart, imageOnCard);
        copyPixels(queue, apart, to);
        return;
    }
    const bool shared = chains.size() == 1;
    for (std::size_t first = 0, count = 0; first < to.view.frames; first += count) {
        const Chain chain = chains[shared ? 0 : first];
        requirePasses(chain);
        const std::size_t most = std::min(framesAtOnce(chain), to.view.frames - first);
        ImageBatches images(chain, imageOnCard);
        count = shared ? most : 1;
        while (count < most && differOnlyInParameters(chain, chains[first + count]) &&
               images.extend(chains[first + count])) {
            ++count;
        }
        if (chain.empty()) {
            copyPixels(queue, from.frames(first, count), to.frames(first, count));
            continue;
        }
        runTogether(queue, from.frames(first, count),
                    shared ? chains : chains.subspan(first, count), to.frames(first, count),
                    [&](const StepInput& input) { return images.of(input); });
    }
}

} // namespace txs::cuda
