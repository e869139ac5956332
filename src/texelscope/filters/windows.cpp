#include "filters/windows.hpp"

namespace txs::filters {

Parameter radiusParameter(std::string help, int most, int sliderMost) {
    return {.name = "radius",
            .help = std::move(help),
            .min = 1,
            .max = 1.0 * most,
            .sliderMin = 1,
            .sliderMax = 1.0 * sliderMost,
            .whole = true};
}

FilterPlan planOverWindow(const Planning& step, int reach, cpu::AreaKernel kernel,
                          std::vector<ShaderPass> passes) {
    return {.output = step.input(),
            .reach = reach,
            .passes = std::move(passes),
            .cpu = std::make_shared<cpu::Step>(cpu::Step{.area = std::move(kernel)}),
            .keepsAlpha = false};
}

std::vector<ShaderPass> squarePasses(cpu::Fold::Kind kind, int radius, SampleType type,
                                     float divisor) {
    constexpr int widestDirect = 3;
    const int side = 2 * radius + 1;
    std::vector<ShaderPass> passes;
    for (const int across : {0, 1}) {
        ShaderPass pass{.file = "filter/fold.glsl",
                        .entry = "linePixel",
                        .parameters = {static_cast<float>(kind), static_cast<float>(radius),
                                       across == 1 ? divisor : 1},
                        .constants = {kind == cpu::Fold::Kind::Sum ? 1 : 0, across}};
        pass.type = type;
        pass.taps = std::min(side, 2 * widestDirect + 1);
        if (radius > widestDirect) {
            pass.entry = "behindRun";
            pass.run = across == 1 ? Size{1, side} : Size{side, 1};
            passes.push_back(pass);
            pass.entry = "aheadRun";
            if (across == 1) {
                pass.reads = {1};
            }
        }
        passes.push_back(std::move(pass));
    }
    return passes;
}

} // namespace txs::filters
