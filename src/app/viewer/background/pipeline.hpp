#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "engine/job/step_files.hpp"
#include "engine/picture/feedback.hpp"
#include "engine/picture/stages.hpp"
#include "gl/device.hpp"
#include "viewer/background/cached.hpp"
#include "viewer/background/comparer.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/background/large/large_stages.hpp"
#include "viewer/background/pass_study.hpp"
#include "viewer/background/region_stages.hpp"

namespace txs::viewer {

/// Turns requests into results, recomputing only what a request has changed. It lives on one
/// thread, with a context of its own that shares the window's textures.
class Pipeline {
public:
    struct Hooks {
        /// Gets each partial result. Other contexts may use its textures.
        std::function<void(const Results&)> publish{};
        /// Whether a newer request is waiting.
        std::function<bool()> superseded{};
        /// Whether that one is for the same frame.
        std::function<bool()> edited{};
        /// Whether to drop the filter in progress.
        std::function<bool()> cancelled{};
    };

    /// `trace`, which may be null, gets every stage.
    Pipeline(Hooks hooks, int textureLimit, int threads, Timeline* trace);

    void evaluate(const Request& request, std::uint64_t serial);
    /// Times and checks the passes of the request that was last evaluated. It ends by itself, or as
    /// soon as another is waiting.
    void studyWhileIdle(const Request& request);

private:
    using Revision = std::uint64_t;

    /// A picture where it is worked on, and where it is shown, which may be the same.
    struct Twin {
        engine::Processed working{};
        engine::Processed shown{};
        std::shared_ptr<const gl::GpuImage> textures{};
        std::shared_ptr<const MissingResult> missing{};
    };
    struct Filtered {
        device::Frame frame{};
        /// The last that ran without an error.
        FilterChain chain{};
        engine::Ground ground{};
    };
    /// All that a region's figures depend on: the filtered frame, the limit, the fill, whether
    /// regions keep to their channels, and the pixel size.
    using Contents =
        std::tuple<Revision, bool, std::optional<Fill>, bool, std::optional<PixelSize>>;
    /// A region's mask, whether it is processed, and the channel that it keeps to.
    using Zone = std::tuple<device::Mask, bool, int>;

    device::Device& deviceOf(const WorkDevice& choice);
    Twin twinOf(engine::Processed processed);
    /// The worker or, if it lacks those abilities, the display.
    Measured measuredWith(const device::Abilities& needed);
    HostStages::Devices hostDevices();
    void clearStages();
    void runStages(const Request& request);
    void runLargeStages(const Request& request);
    void updateSource(const Request& request);
    void updateMasks(const Request& request);
    /// For the picture as the worker holds it.
    RecipePlan planOf(Recipe recipe, const Frame& frame, bool toRun = false);
    void updateFiltered(const Request& request);
    void updateProcessed(const Request& request);
    void updateWindows(const Request& request);
    void updateHistogram(const Request& request);
    void runStudies(const Request& request);
    void compare(const Request& request);
    void publish();

    /// Waits for the work so far, and gives its stages to the trace too.
    std::vector<StageEvent> takeStages();
    [[nodiscard]] bool chainNeedsRegions() const;
    PassStudy::Sequel sequelOf(const Request& request);
    void updatePasses(const Request& request);

    Hooks hooks_;
    /// Any request then cancels the work in progress.
    bool idle_ = false;
    Timeline* trace_;
    Timeline timeline_;
    gl::Device screen_;
    std::map<std::string, std::unique_ptr<device::Device>> others_;
    device::Device* worker_ = &screen_;
    Results results_;
    HostStages hostStages_;
    std::optional<LargeStages> large_;
    engine::StepImageCache stepImages_;
    engine::Feedback feedback_;
    /// All of the objects as one region, once that has followed a chain that moves pixels.
    Cached<std::pair<std::shared_ptr<const Region>, engine::Ground>, engine::PlacedRegions>
        movedObjects_;

    Cached<std::shared_ptr<const Frame>, Twin> source_;
    Cached<std::vector<Zone>, engine::PlacedRegions> regions_;
    Cached<std::tuple<Revision, FilterChain, Stage, bool>, Filtered> filtered_;
    Cached<Contents, RecipePlan> plan_;
    /// Of the plan, and of the masks if it uses them.
    Cached<std::tuple<Revision, Revision>, Twin> processed_;
    Cached<Revision, std::shared_ptr<const Statistics>> whole_;
    Cached<std::tuple<Revision, device::Mask, int>, std::shared_ptr<const HistogramResult>>
        histogram_;
    Cached<Revision, std::shared_ptr<const std::vector<engine::Window>>> windows_;
    Cached<Revision, std::shared_ptr<const std::vector<MethodResult>>> sums_;
    Comparer comparer_{screen_};
    PassStudy passStudy_{screen_, results_.passes};
};

} // namespace txs::viewer
