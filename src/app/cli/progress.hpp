#pragma once

#include <cstddef>

#include "engine/batch.hpp"

namespace txs::cli {

/// The count, the rate and the time left, while standard error is a terminal.
class ProgressLine {
public:
    ProgressLine(std::size_t inputs, engine::Position start);
    ~ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    void update(const engine::BatchProgress& progress);

private:
    std::size_t inputs_;
    engine::Position start_;
    /// In inputs, with a stack's share. Known once the first stack's length is.
    double startShare_;
    bool terminal_;
    double began_;
    double shown_;
};

} // namespace txs::cli
