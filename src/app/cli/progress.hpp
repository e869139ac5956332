#pragma once

#include <cstddef>

#include "engine/batch/batch.hpp"

namespace txs::cli {

/// The count, the rate and the time left, while standard error is a terminal.
class ProgressLine {
public:
    ProgressLine(const engine::InputList& inputs, engine::Position start);
    ~ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    void update(const engine::BatchProgress& progress);

private:
    const engine::InputList& inputs_;
    engine::Position start_;
    /// In entries, with the share of a stack or an archive, which is known once that is open.
    double startShare_;
    bool terminal_;
    double began_;
    double shown_;
};

} // namespace txs::cli
