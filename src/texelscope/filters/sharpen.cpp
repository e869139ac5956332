#include "filters/built_in.hpp"

namespace txs::filters {

Definition sharpenFilter() {
    return {.name = "sharpen",
            .summary = "Adds the detail that a Gaussian blur takes away (an unsharp mask)",
            .group = Group::Detail,
            .words = "unsharp crisp",
            .parameters = {sigmaParameter(),
                           {.name = "amount",
                            .help = "how much of that detail to add",
                            .max = 20,
                            .sliderMax = 5}},
            .tolerance = 1,
            .symmetric = true,
            .plan = [](Planning& step) { step.add(blurPlan(step, step.real("amount"))); }};
}

} // namespace txs::filters
