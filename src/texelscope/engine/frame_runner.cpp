#include "engine/frame_runner.hpp"

namespace txs::engine {

FrameOutput FrameRunner::run(ImageView frame, const std::shared_ptr<const io::RegionSet>& regions) {
    const Recipe& recipe = job_.recipe;
    const bool needsMasks = regions || recipe.fill || recipe.limitToRegions;
    if (needsMasks && (regions != masked_ || maskedSize_ != frame.format.size())) {
        maskedSize_.reset();
        processor_->setRegions(regions ? regions->regions : std::span<const Region>(),
                               frame.format.size());
        masked_ = regions;
        maskedSize_ = frame.format.size();
    }
    processor_->load(frame);
    processor_->apply(recipe);

    FrameOutput output;
    if (job_.table && job_.table->detail == Detail::SumOnly) {
        output.sums = processor_->sum(job_.table->sum);
        Statistics& totals = output.statistics.emplace_back();
        for (const ChannelSum& channel : output.sums) {
            totals.push_back(channel.total);
        }
    } else if (job_.table && regions) {
        output.statistics = processor_->measureRegions();
    } else if (job_.table) {
        output.statistics.push_back(processor_->measureFrame(Detail::Full));
    }
    if (job_.images) {
        output.pixels = processor_->pixels();
    }
    return output;
}

} // namespace txs::engine
