#pragma once

#include "gl/plumbing/context.hpp"
#include "viewer/background/evaluator.hpp"
#include "viewer/session/exact_work.hpp"
#include "viewer/viewer.hpp"

namespace txs::viewer {

/// The figures and textures of the frame on screen, and the request that they answer.
struct Evaluation {
    Evaluation(const ViewerOptions& options, SharedContext context)
        : evaluator(std::move(context), options.textureLimit, options.threads, options.timeline),
          device(options.device), mayOffer(options.screenshot.empty()) {}

    gl::DriverInfo driver = gl::driverInfo();
    Evaluator evaluator;
    ExactWork exact;
    WorkDevice device;
    /// The user has not yet chosen a device, or declined to.
    bool mayOffer;
    /// What has been slow on a software driver, once something has.
    std::string slowWork;
    /// For each side on screen whose file has changed and cannot be read: why not.
    std::vector<std::string> outdated;
    Request request;
    std::uint64_t serial = 0;
    double requestTime = 0;
    /// Never null.
    std::shared_ptr<const Results> results = std::make_shared<Results>();

    void use(const WorkDevice& chosen) {
        device = chosen;
        mayOffer = false;
    }
    /// The chosen device, or else the CPU, which takes a large frame through any chain but a
    /// shader.
    [[nodiscard]] WorkDevice deviceOn(const Frame* frame, const FilterChain& chain) const;
    /// True if it has changed `slowWork`. `measuring` is how long "Measure all" has been running.
    bool noticeSlowness(double measuring);
    /// A faster device that can run the chain, if one is to be offered. Else null.
    [[nodiscard]] const WorkDevice* offer() const;

    void ask(Request wanted) {
        if (wanted != request) {
            request = wanted;
            requestTime = nowSeconds();
            serial = evaluator.submit(std::move(wanted));
        }
    }
    [[nodiscard]] bool answered() const {
        return !request.frame || (results->serial == serial && results->complete);
    }
    /// Whether the results have kept the user waiting long enough to say so.
    [[nodiscard]] bool slow() const {
        return exact.searches() || (!answered() && nowSeconds() > requestTime + 0.4);
    }
};

} // namespace txs::viewer
