#include "filters/windows.hpp"

namespace txs::filters {
namespace {

// The two steps commute. In this order the differences are of the stored samples, so they are
// exact, and sigma² does not magnify what the blur has rounded.
void planLaplace(Planning& step) {
    const float sigma = step.real("sigma");
    step.add(weightsPlan(step, {{3, 3}, {0, -1, 0, -1, 4, -1, 0, -1, 0}, sigma * sigma},
                         SampleType::F32, true));
    step.add(blurPlan(step, std::nullopt, true));
}

} // namespace

Definition laplaceFilter() {
    return {.name = "laplace",
            .summary = "Gives the Laplacian of a Gaussian, which peaks on bright spots",
            .group = Group::Detail,
            .words = "log laplacian blob spots edges mexican hat focus",
            .parameters = {sigmaParameter()},
            .example = "sigma=2",
            .tolerance = 1,
            .symmetric = true,
            .plan = planLaplace};
}

} // namespace txs::filters
