#pragma once

#include <memory>
#include <optional>

#include "engine/batch/batch.hpp"

namespace txs::engine {

struct ComparisonSpec {
    /// With archives listed.
    std::shared_ptr<const InputList> b{};
    /// Compare shares of full scale, so that the sample types may differ.
    bool normalize = false;
    /// For PSNR and SSIM, in place of full scale.
    std::optional<double> range{};
    /// A pair fails if an error is larger, if only one side has a sample, or if neither has any.
    std::optional<double> maxError{};
};

/// Compares each of the job's inputs with its partner, frame by frame. A file with no partner
/// fails, on either side. The job's archives are listed, its table gives only the format, and its
/// images are the differences. It has no recipe.
BatchProgress compareInputs(const ComparisonSpec& spec, const Job& job, device::Device& device,
                            const BatchObserver& observer);

} // namespace txs::engine
