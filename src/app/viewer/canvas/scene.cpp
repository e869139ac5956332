#include "viewer/canvas/scene.hpp"
#include "engine/figure/figure.hpp"
#include "viewer/background/host_stages.hpp"

#include <cmath>

namespace txs::viewer {
namespace {

constexpr std::size_t mostLiveRegions = 16;
constexpr std::uint32_t disagreementColor = 0xff2a55;

/// Stretched to the largest error.
document::Display differenceDisplay(const Look& look, const Results& results) {
    const double largest = results.comparison->figures.largest;
    return {{0, largest > 0 && std::isfinite(largest) ? largest : 1},
            look.display.channel,
            document::ColorMap::Magma};
}

} // namespace

std::vector<Picture> picturesOf(const Look& look, const Results& results) {
    const Rect& canvas = look.view.canvas();
    // Until its window is known, 12-bit data would flash black.
    if (!results.source ||
        (look.contrastPending &&
         (results.source->format.type != SampleType::U8 || results.source->format.dataChannels))) {
        return {};
    }
    Picture main{results.processed ? results.processed : results.source, look.display, canvas.x,
                 canvas.right()};
    if (look.contrastPending) {
        main.display.channels.clear();
        main.display.window = {0, 255};
    }
    const Comparison* comparison =
        results.comparison && results.comparison->rival ? results.comparison.get() : nullptr;
    if (look.layout == Layout::Difference && comparison != nullptr) {
        main.image = comparison->difference;
        main.display = differenceDisplay(look, results);
    }
    const std::optional<int> divider = look.divider();
    if (!divider) {
        return {main};
    }
    Picture left = main;
    left.right = main.left = *divider;
    if (look.layout == Layout::BeforeAfter) {
        left.image = results.source;
        // A filter has changed the channels that the windows are for.
        if (left.image->format.channels != main.image->format.channels) {
            left.display.join();
        }
    } else if (comparison != nullptr) {
        main.image = comparison->rival;
    }
    return {left, main};
}

Scene sceneOf(const document::Editor& editor, const Look& look, const Results& results,
              float scale) {
    Scene scene{look.view, picturesOf(look, results)};
    const Recipe& recipe = editor.document().recipe;
    // A tint would falsify the very pixels that these are there to show.
    const bool previewing = look.layout == Layout::Difference || recipe.limitToRegions ||
                            (recipe.fill && !recipe.fill->outside);
    if (results.objects && results.objects->found->mask) {
        scene.still.tints.push_back({results.objects->found->mask, engine::plainOutlineColor,
                                     previewing ? 0 : 0.12F, true});
    }
    const bool fewSelected = editor.selection().size() <= mostLiveRegions;
    for (const document::Item& item : editor.document().items) {
        if (!item.shown()) {
            continue;
        }
        const bool selected = editor.isSelected(item.id);
        Overlays& overlays = selected && fewSelected ? scene.live : scene.still;
        overlays.outlines.push_back({item.region, item.color(), (selected ? 2.2F : 1.3F) * scale});
        if (const RegionResult* result = results.find(item.id)) {
            const std::vector<Part>& parts = item.region->parts;
            const bool bitmap =
                std::any_of(parts.begin(), parts.end(), [](auto& part) { return part.bitmap; });
            overlays.tints.push_back({result->mask, item.color(),
                                      previewing ? 0
                                      : selected ? 0.28F
                                                 : 0.18F,
                                      bitmap});
            if (look.showDisagreement && result->disagreement) {
                overlays.marks.push_back({result->disagreement->mask, disagreementColor, 0.9F});
            }
        }
    }
    return scene;
}

} // namespace txs::viewer
