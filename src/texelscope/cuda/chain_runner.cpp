#include "cuda/chain_runner.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "core/pass_chain.hpp"
#include "translated/point_names.hpp"

namespace txs::cuda {
namespace {

using PassKind = ShaderPass::Kind;

/// A batch is cut so that no pass's result is larger, unless one frame's is.
constexpr std::size_t mostScratchBytes = std::size_t{256} << 20;

static_assert(JoinedSteps::mostSteps == FilterJob::mostSteps);

#define TXS_POINT_NAME(file, entry) std::string_view(#file "." #entry),
constexpr std::array pointNames{TXS_JOINING_POINTS(TXS_POINT_NAME)
                                    TXS_TABLE_POINTS(TXS_POINT_NAME)};
constexpr std::size_t joiningPoints = std::array{TXS_JOINING_POINTS(TXS_POINT_NAME)}.size();
#undef TXS_POINT_NAME

std::string unitOf(const ShaderPass& pass) {
    return std::filesystem::path(pass.file).stem();
}

unsigned pointNumber(const ShaderPass& pass) {
    const std::string name = unitOf(pass) + "." + pass.entry;
    const auto found = std::ranges::find(pointNames, name);
    return found != pointNames.end() ? static_cast<unsigned>(found - pointNames.begin())
                                     : throw Error(name + " is not part of this build");
}

/// A Run would hold a copy of every Point for each `emit`, so none joins one.
JoinedSteps joinedOnCard(Chain steps, std::size_t first) {
    const Chain plans = JoinedSteps::from(steps, first).plans;
    const PassKind kind = plans.front().passes.back().kind();
    std::size_t count = 1;
    while (count < plans.size() && kind != PassKind::Run &&
           (kind == PassKind::Point || pointNumber(plans[count].passes.front()) < joiningPoints)) {
        ++count;
    }
    return {plans.first(count)};
}

float whiteOf(SampleType type) {
    return type == SampleType::U8 || type == SampleType::U16 ? static_cast<float>(fullScale(type))
                                                             : 0;
}

/// Whether the kernels for one channel will do.
bool isGrey(const FilterJob& job) {
    const auto one = [](const Surface& surface) { return surface.channels <= 1; };
    return std::ranges::all_of(job.reads, one) && std::ranges::all_of(job.further, one) &&
           one(job.target) &&
           std::all_of(job.steps, job.steps + job.stepCount, [](const StepJob& step) {
               return step.channels == 1 && step.outputChannels == 1;
           });
}

/// Queues a pass in all the frames. With no pass, Points copy.
void launchPass(Queue& queue, FilterJob job, const ShaderPass* pass, Rect calls, unsigned frames,
                std::string_view name, std::uint64_t bytes) {
    if (calls.empty()) {
        return;
    }
    const PassKind kind = pass != nullptr ? pass->kind() : PassKind::Point;
    const bool grey = isGrey(job);
    const char* ending = grey ? "OfGrey" : "OfColor";
    Size each{1, kind == PassKind::Count ? countedRows : 1};
    if (kind == PassKind::Point) {
        each = {4, grey ? greyQuads : 1};
        calls = Rect::between(calls.x / 4 * 4, calls.y, calls.right(), calls.bottom());
    }
    job.grid = gridOver(calls, each, kind == PassKind::Point || kind == PassKind::Count);
    const bool plain = std::all_of(job.steps, job.steps + job.stepCount, [](const StepJob& step) {
        return step.furtherInputs == 0 && step.point < joiningPoints;
    });
    const CUfunction kernel =
        kind == PassKind::Point
            ? queue.load("points", fmt::format("{}{}", plain ? "plainPoints" : "points", ending))
            : queue.load(unitOf(*pass), fmt::format("{}_{}{}", unitOf(*pass), pass->entry, ending));
    queue.run({StageKind::Filter, name, bytes * frames}, [&](Queue::Turn& turn) {
        turn.launch(kernel, std::uint64_t{job.grid.tiles.value} * frames, job);
    });
}

class ChainRunner {
public:
    ChainRunner(Queue& queue, std::span<const Chain> chains, unsigned frames)
        : queue_(queue), chains_(chains), steps_(chains.front()), frames_(frames) {
        uploadParameters();
    }

    void run(const Pixels& from, const Pixels& to, const ImageOfInput& imageOf) {
        needed_.resize(steps_.size() + 1);
        for (const Chain chain : chains_) {
            std::ranges::transform(needed_, neededByPasses(chain, to.area), needed_.begin(),
                                   enclose);
        }
        std::map<std::size_t, Pixels> results{{0, from}};
        for (first_ = 0; first_ < steps_.size(); first_ += joined_.plans.size()) {
            joined_ = joinedOnCard(steps_, first_);
            inputs_.clear();
            for (const StepInput* input : joined_.inputs()) {
                inputs_.push_back(input->image ? imageOf(*input) : results.at(input->result));
            }
            const std::size_t done = first_ + joined_.plans.size();
            std::erase_if(results,
                          [&](const auto& kept) { return lastReader(steps_, kept.first) <= done; });
            results[done] = done == steps_.size()
                                ? to
                                : Pixels::scratch(queue_, joined_.output(), needed_[done], frames_);
            runJoined(results[done]);
        }
    }

private:
    /// All in one copy. Each pass has at least one, so that any index can be clamped to its own.
    void uploadParameters() {
        for (const FilterPlan& plan : steps_) {
            for (const ShaderPass& pass : plan.passes) {
                places_[&pass] = stride_;
                stride_ += static_cast<unsigned>(std::max<std::size_t>(pass.parameters.size(), 1));
            }
        }
        const std::size_t bytes = chains_.size() * stride_ * sizeof(float);
        parameters_ = queue_.borrow(bytes);
        const Loan staging = queue_.borrowPinned(bytes);
        auto* next = reinterpret_cast<float*>(staging.get());
        for (const Chain chain : chains_) {
            for (const FilterPlan& plan : chain) {
                for (const ShaderPass& pass : plan.passes) {
                    next = pass.parameters.empty() ? std::fill_n(next, 1, 0.0F)
                                                   : std::ranges::copy(pass.parameters, next).out;
                }
            }
        }
        queue_.run({StageKind::Upload, "parameters", bytes}, [&](Queue::Turn& turn) {
            turn.hold(staging, bytes);
            turn.copy(parameters_.get(), staging.get(), bytes);
        });
    }

    void runJoined(const Pixels& output) {
        const FilterPlan& head = joined_.head();
        const std::size_t tableBytes = head.tableWords * sizeof(Word) * frames_;
        table_ = tableBytes > 0 ? queue_.borrow(tableBytes) : Loan();
        if (table_) {
            queue_.run({StageKind::Filter, "clearing", tableBytes},
                       [&](Queue::Turn& turn) { turn.set(table_.get(), 0, tableBytes); });
        }
        std::size_t index = 0;
        for (; head.passes.at(index).kind() > PassKind::Run; ++index) {
            const ShaderPass& pass = head.passes[index];
            const bool counts = pass.kind() == PassKind::Count;
            for (int channel = 0; channel < (counts ? joined_.input().channels : 1); channel += 4) {
                launchPass(queue_, jobOf(index, channel), &pass,
                           counts ? Rect::of(joined_.input().size())
                                  : Rect{0, 0, pass.invocations, 1},
                           frames_, joined_.nameOf(index), counts ? joined_.input().bytes() : 0);
            }
        }
        for (int channel = 0; channel < joined_.output().channels; channel += 4) {
            makePixels(index, channel, output);
        }
    }

    /// The passes from `firstPass` on, for up to four channels.
    void makePixels(std::size_t firstPass, int channel, const Pixels& output) {
        std::map<std::size_t, Pixels> results;
        for (std::size_t index = firstPass; index < joined_.head().passes.size(); ++index) {
            const ShaderPass& pass = joined_.head().passes[index];
            const bool last = joined_.isLast(index);
            FilterJob job = jobOf(index, channel);
            if (index > firstPass) {
                const Pixels& before = results.at(index - 1);
                job.reads[1] = before.surface();
                job.sourceWidth = before.view.width;
                job.sourceHeight = before.view.height;
            }
            for (std::size_t read = 0; read < pass.reads.size(); ++read) {
                job.reads[2 + read] = results.at(pass.reads[read]).surface();
            }
            for (std::size_t read = 0, at = static_cast<std::size_t>(channel);
                 read < 4 && at < pass.picks.size(); ++read, ++at) {
                job.reads[2 + read] = inputs_.front().surface(pass.picks[at], 1);
            }
            const Pixels& target = results[index] =
                last ? output : scratchFor(index, channel, output.area);
            job.target = target.surface(last ? channel : 0);
            const auto bytesOf = [&](const Surface& surface) {
                return static_cast<std::uint64_t>(target.area.area()) * surface.channels
                       << surface.sampleShift;
            };
            launchPass(queue_, job, &pass, blocksOver(target.area, pass.run), frames_,
                       joined_.nameOf(index), bytesOf(job.reads[1]) + bytesOf(job.target));
            std::erase_if(results,
                          [&](const auto& kept) { return !joined_.stillRead(kept.first, index); });
        }
    }

    Pixels scratchFor(std::size_t index, int channel, const Rect& wanted) {
        ImageFormat format = joined_.formatOf(index);
        if (joined_.head().passes[index].channels == 0) {
            format.channels = channelsFrom(format, channel);
        }
        // A pixel is then one vector.
        format.channels += format.channels == 3 && bytesPerSample(format.type) == 4 ? 1 : 0;
        Rect area;
        for (const Chain chain : chains_) {
            area = enclose(area, JoinedSteps{chain.subspan(first_, joined_.plans.size())}.areaOf(
                                     index, wanted));
        }
        return Pixels::scratch(queue_, format, area, frames_);
    }

    /// All but what it reads of other passes, and its target.
    [[nodiscard]] FilterJob jobOf(std::size_t index, int channel) const {
        const FilterPlan& head = joined_.head();
        const ShaderPass& pass = head.passes[index];
        const ImageFormat result = joined_.formatOf(index);
        FilterJob job{};
        // Past what is needed, an earlier step's result is not there.
        Pixels input = inputs_.front();
        if (const Rect& needed = needed_[head.inputs.front().result];
            !head.inputs.front().image && !needed.empty()) {
            input.area = needed;
        }
        job.reads[0] = job.reads[1] = input.surface(channel);
        job.inputWidth = job.sourceWidth = joined_.input().width;
        job.inputHeight = job.sourceHeight = joined_.input().height;
        job.resultWidth = result.width;
        job.resultHeight = result.height;
        job.runWidth = pass.run.width;
        job.runHeight = pass.run.height;
        job.reach = head.reach;
        job.firstChannel = channel;
        job.parameters = reinterpret_cast<const float*>(parameters_.get());
        job.parameterStride = chains_.size() > 1 ? stride_ : 0;
        job.table = reinterpret_cast<Word*>(table_.get());
        job.tableWords = static_cast<unsigned>(head.tableWords);
        if (!joined_.isLast(index)) {
            job.steps[job.stepCount++] = stepOf(head, pass, channel);
            job.steps[0].white = whiteOf(pass.type);
            job.steps[0].alphaTo = 0;
            return job;
        }
        unsigned further = 0;
        for (const FilterPlan& plan : joined_.plans) {
            StepJob& step = job.steps[job.stepCount++] = stepOf(plan, plan.passes.back(), channel);
            step.firstFurther = further;
            for (const StepInput& other : std::span(plan.inputs).subspan(1)) {
                job.further[further] = inputs_.at(1 + further).surface(channel);
                job.further[further++].spread = other.format.colorChannels() == 1;
                ++step.furtherInputs;
            }
        }
        return job;
    }

    [[nodiscard]] StepJob stepOf(const FilterPlan& plan, const ShaderPass& pass,
                                 int channel) const {
        const ImageFormat& input = plan.inputs.front().format;
        StepJob step{};
        step.point = pass.kind() == PassKind::Point ? pointNumber(pass) : 0;
        step.firstParameter = places_.at(&pass);
        step.lastParameter =
            step.firstParameter +
            static_cast<unsigned>(std::max<std::size_t>(pass.parameters.size(), 1) - 1);
        std::ranges::copy(pass.constants, step.constants);
        step.channels = channelsFrom(input, channel);
        step.colorChannels = step.channels - (input.hasAlpha() ? 1 : 0);
        step.outputChannels = channelsFrom(plan.output, channel);
        step.fullScale = static_cast<float>(fullScale(input.type));
        step.outputScale = static_cast<float>(fullScale(plan.output.type));
        step.white = whiteOf(plan.output.type);
        if (passesAlpha(plan)) {
            step.alphaFrom = input.channels - 1;
            step.alphaTo = plan.output.channels - 1;
            step.alphaGain = step.outputScale / step.fullScale;
        }
        return step;
    }

    Queue& queue_;
    std::span<const Chain> chains_;
    Chain steps_;
    unsigned frames_;
    std::vector<Rect> needed_;
    Loan parameters_;
    /// Of each pass's parameters among those of its chain, and how many those are.
    std::map<const ShaderPass*, unsigned> places_;
    unsigned stride_ = 0;

    // The steps in hand.
    std::size_t first_ = 0;
    JoinedSteps joined_;
    std::vector<Pixels> inputs_;
    Loan table_;
};

} // namespace

std::size_t framesAtOnce(Chain steps) {
    std::size_t largest = 1;
    for (std::size_t first = 0; first < steps.size();) {
        const JoinedSteps joined = joinedOnCard(steps, first);
        first += joined.plans.size();
        largest = std::max(largest, joined.head().tableWords * sizeof(Word));
        for (std::size_t pass = 0; pass < joined.head().passes.size(); ++pass) {
            if (first < steps.size() || !joined.isLast(pass)) {
                largest = std::max(largest, joined.formatOf(pass).bytes());
            }
        }
    }
    return std::max<std::size_t>(mostScratchBytes / largest, 1);
}

void copyPixels(Queue& queue, const Pixels& from, const Pixels& to) {
    for (int first = 0; first < static_cast<int>(to.view.planes * to.view.interleaved);
         first += 4) {
        FilterJob job{};
        job.reads[1] = from.surface(first);
        job.target = to.surface(first);
        const auto samples = static_cast<std::uint64_t>(to.area.area()) * job.target.channels;
        launchPass(queue, job, nullptr, to.area, to.view.frames, "copy",
                   2 * samples << to.view.sampleShift);
    }
}

void runTogether(Queue& queue, const Pixels& from, std::span<const Chain> chains, const Pixels& to,
                 const ImageOfInput& imageOf) {
    ChainRunner(queue, chains, to.view.frames).run(from, to, imageOf);
}

} // namespace txs::cuda
