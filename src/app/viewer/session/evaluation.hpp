#pragma once

#include "gl/plumbing/context.hpp"
#include "viewer/background/evaluator.hpp"
#include "viewer/viewer.hpp"

namespace txs::viewer {

/// The figures and textures of the frame on screen, and the request that they answer.
struct Evaluation {
    Evaluation(const ViewerOptions& options, GLFWwindow* window)
        : evaluator(window, options.textureLimit, options.threads, options.timeline) {}

    gl::DriverInfo driver = gl::driverInfo();
    Evaluator evaluator;
    Request request;
    std::uint64_t serial = 0;
    double requestTime = 0;
    /// Never null.
    std::shared_ptr<const Results> results = std::make_shared<Results>();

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
    [[nodiscard]] bool slow() const { return !answered() && nowSeconds() > requestTime + 0.4; }
};

} // namespace txs::viewer
