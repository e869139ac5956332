#pragma once

#include <functional>

#include "engine/job/step_files.hpp"
#include "viewer/background/large/sharpener.hpp"
#include "viewer/background/large/sight_masks.hpp"

namespace txs::viewer {

/// What the pipeline shows of a frame that is too large to hold: an overview, which stands for it
/// among the results, and then the tiles that are in sight. It takes no figure from either. Those
/// come with the request.
class LargeStages {
public:
    struct Hooks {
        std::function<void()> publish{};
        std::function<bool()> superseded{};
        std::function<bool()> cancelled{};
    };

    explicit LargeStages(Hooks hooks) : hooks_(std::move(hooks)) {}

    /// The devices have a screen. The caller publishes the last results.
    void run(const Request& request, const HostDevices& devices, Results& results);

private:
    using Picture = std::shared_ptr<Sharpener>;
    using Subject = std::pair<std::shared_ptr<const Frame>, Treatment>;
    struct Treated {
        /// Null where that is the source.
        Picture picture{};
        std::string chainError{};
        std::string fillError{};
    };

    [[nodiscard]] Picture pictureOf(const Request& request, Treatment treatment,
                                    const HostDevices& devices,
                                    engine::StepImageCache& images) const;
    Treated treat(const Request& request, const Treatment& treatment, const HostDevices& devices);
    void updatePictures(const Request& request, const HostDevices& devices);
    void aim(const Request& request);
    void showPictures(const Request& request, Results& results) const;
    void updateHistogram(const Request& request, device::Device& host, Results& results);
    [[nodiscard]] Sharpener& result() const {
        return *(treated_->picture ? treated_->picture : *source_);
    }

    Hooks hooks_;
    engine::StepImageCache stepImages_;
    engine::StepImageCache preparingImages_;
    FilterChain lastGood_;
    Cached<std::shared_ptr<const Frame>, Picture> source_;
    Cached<std::pair<Subject, WorkDevice>, Treated> treated_;
    Cached<Subject, Picture> prepared_;
    Cached<std::shared_ptr<const Patch>, std::shared_ptr<const PreparedPicture>> preparedShown_;
    Cached<std::shared_ptr<const Patch>, std::shared_ptr<const std::vector<engine::Window>>>
        windows_;
    Cached<std::tuple<std::shared_ptr<const Patch>, std::shared_ptr<const Region>, int>,
           std::shared_ptr<const HistogramResult>>
        histogram_;
    SightMasks masks_;
};

} // namespace txs::viewer
