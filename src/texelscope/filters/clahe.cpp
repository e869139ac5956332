#include <fmt/core.h>

#include "core/error.hpp"
#include "device/device.hpp"
#include "filters/built_in.hpp"
#include "filters/clahe_tables.hpp"

namespace txs::filters {
namespace {

constexpr std::size_t mostClaheBins = std::size_t{1} << 27;

/// shaders/filter/clahe.glsl describes the parameters and the table.
ShaderPass clahePass(const ClaheGrid& grid, std::string entry, std::size_t invocations = 0) {
    const std::uint32_t limit = grid.limit(grid.tile.area());
    ShaderPass pass{.file = "filter/clahe.glsl", .entry = std::move(entry), .taps = 4};
    for (const double value :
         {1.0 * grid.tiles, 1.0 * grid.tile.width, 1.0 * grid.tile.height,
          1.0 * grid.format.colorChannels(), 1.0 * (limit >> 16), 1.0 * (limit & 0xFFFF), grid.clip,
          grid.clip - static_cast<float>(grid.clip)}) {
        pass.parameters.push_back(static_cast<float>(value));
    }
    pass.invocations = static_cast<int>(invocations);
    return pass;
}

/// With the levels that the host has made, of the tiles that a window needs.
ShaderPass equalizingPass(const ClaheGrid& grid, const ClaheTables& tables, const Rect& window) {
    const Rect tiles = grid.tilesAround(window);
    ShaderPass pass = clahePass(grid, "equalizePoint");
    pass.constants = {1};
    pass.parameters.push_back(tables.range().shrink);
    pass.parameters.push_back(tables.range().shift);
    for (const int value : {window.x, window.y, tiles.x, tiles.y, tiles.width}) {
        pass.parameters.push_back(static_cast<float>(value));
    }
    const std::size_t each = grid.bins * static_cast<std::size_t>(grid.format.colorChannels());
    for (int y = tiles.y; y < tiles.bottom(); ++y) {
        const int first = y * grid.tiles + tiles.x;
        const std::span<const std::uint16_t> row = tables.levels().subspan(
            static_cast<std::size_t>(first) * each, static_cast<std::size_t>(tiles.width) * each);
        pass.parameters.insert(pass.parameters.end(), row.begin(), row.end());
    }
    return pass;
}

FilterPlan fittedClahe(const ClaheGrid& grid, const std::shared_ptr<const ClaheTables>& tables) {
    const auto apply = [tables](std::span<const cpu::Patch> inputs, const Rect& area,
                                MutableImageView output) {
        tables->apply(inputs.front(), area, output);
    };
    return {
        .passesOn = [=](const Rect& window,
                        const Rect&) { return std::vector{equalizingPass(grid, *tables, window)}; },
        .cpu = std::make_shared<cpu::Step>(cpu::Step{.area = apply})};
}

void planClahe(Planning& step) {
    const ClaheGrid grid(step.input(), step.whole("tiles"), step.number("clip"));
    if (grid.tables() * grid.bins > mostClaheBins) {
        throw Error(fmt::format(
            "clahe: {0}x{0} tiles of {1} need {2} bins, which is past the limit "
            "of {3}; give fewer tiles, or convert to u8 first",
            grid.tiles, describe(grid.format), grid.tables() * grid.bins, mostClaheBins));
    }
    if (grid.tile.area() > std::numeric_limits<std::int32_t>::max()) {
        throw Error(fmt::format("clahe: a tile of {}x{} is past the limit of 2^31 pixels; give "
                                "more tiles",
                                grid.tile.width, grid.tile.height));
    }
    const auto untilFitted = [](std::span<const cpu::Patch> inputs, const Rect& area,
                                MutableImageView output) {
        copyPixels(inputs.front().at(area), output);
    };
    FilterPlan plan = onePass(step, {.area = untilFitted});
    const std::size_t groups = grid.tables() * grid.bins / 256;
    plan.passes = {clahePass(grid, "binsCount"), clahePass(grid, "keptTable", groups),
                   clahePass(grid, "levelsTable", groups), clahePass(grid, "equalizePoint")};
    if (grid.format.type == SampleType::F32) {
        plan.passes.insert(plan.passes.begin(), clahePass(grid, "extentCount"));
    }
    plan.tableWords = 2 + grid.tables() + groups + groups * 256;
    // A GPU comes here only with missing samples, which the host alone knows.
    plan.fit = [grid](device::Device& device, const device::Frame& input) {
        Image scratch;
        return fittedClahe(grid, std::make_shared<ClaheTables>(grid, device.pixels(input, scratch),
                                                               device.pool()));
    };
    plan.fitInTiles = [grid](const Survey& input) {
        return fittedClahe(grid, std::make_shared<ClaheTables>(grid, input));
    };
    step.add(std::move(plan));
}

} // namespace

Definition claheFilter() {
    return {.name = "clahe",
            .summary =
                "Equalises the histogram of each tile, with a limit on the contrast, as in OpenCV",
            .group = Group::Tone,
            .words = "local contrast adaptive histogram equalize equalise enhance",
            .parameters = {{.name = "clip",
                            .help = "the most that a bin keeps, in mean bins; 0 for no limit",
                            .defaultValue = 2,
                            .max = 65536,
                            .sliderMax = 10},
                           {.name = "tiles",
                            .help = "how many lie along each side",
                            .defaultValue = 8,
                            .min = 1,
                            .max = 64,
                            .sliderMin = 1,
                            .sliderMax = 16,
                            .whole = true}},
            .example = "clip=3,tiles=4",
            .tolerance = 1,
            .plan = planClahe};
}

} // namespace txs::filters
