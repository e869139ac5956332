#include "viewer/canvas/scene.hpp"

#include <cmath>

#include "viewer/session/session.hpp"

namespace txs::viewer {
namespace {

constexpr std::size_t mostLiveRegions = 16;
constexpr std::uint32_t disagreementColor = 0xff2a55;

/// Stretched to the largest error.
document::Display differenceDisplay(const Session& session) {
    const double largest = session.results->comparison->figures.largest;
    return {{0, largest > 0 && std::isfinite(largest) ? largest : 1},
            session.display.channel,
            document::ColorMap::Magma};
}

} // namespace

std::vector<Picture> picturesOf(const Session& session) {
    const Results& results = *session.results;
    const Rect& canvas = session.view.canvas();
    // Until its window is known, 12-bit data would flash black.
    if (!results.source ||
        (session.contrastPending && results.source->format.type != SampleType::U8)) {
        return {};
    }
    Picture main{results.processed ? results.processed : results.source, session.display, canvas.x,
                 canvas.right()};
    if (session.contrastPending) {
        main.display.window = {0, 255};
    }
    const Comparison* comparison =
        results.comparison && results.comparison->rival ? results.comparison.get() : nullptr;
    if (session.layout == Layout::Difference && comparison != nullptr) {
        main.image = comparison->difference;
        main.display = differenceDisplay(session);
    }
    const std::optional<int> divider = dividerOf(session);
    if (!divider) {
        return {main};
    }
    Picture left = main;
    left.right = main.left = *divider;
    if (session.layout == Layout::BeforeAfter) {
        left.image = results.source;
    } else if (comparison != nullptr) {
        main.image = comparison->rival;
    }
    return {left, main};
}

std::optional<int> dividerOf(const Session& session) {
    if (!session.stack ||
        (session.layout != Layout::BeforeAfter && session.layout != Layout::Wipe)) {
        return std::nullopt;
    }
    return session.view.canvas().x + static_cast<int>(session.split * session.view.canvas().width);
}

Scene sceneOf(const Session& session, float scale) {
    Scene scene{session.view, picturesOf(session)};
    const Recipe& recipe = session.document().recipe;
    // A tint would falsify the very pixels that these are there to show.
    const bool previewing = session.layout == Layout::Difference || recipe.limitToRegions ||
                            (recipe.fill && !recipe.fill->outside);
    const bool fewSelected = session.editor.selection().size() <= mostLiveRegions;
    for (const document::Item& item : session.document().items) {
        if (!item.region->visible) {
            continue;
        }
        const bool selected = session.editor.isSelected(item.id);
        Overlays& overlays = selected && fewSelected ? scene.live : scene.still;
        overlays.outlines.push_back({item.region, item.color(), (selected ? 2.2F : 1.3F) * scale});
        if (const RegionResult* result = session.results->find(item.id)) {
            const std::vector<Part>& parts = item.region->parts;
            const bool bitmap =
                std::any_of(parts.begin(), parts.end(), [](auto& part) { return part.bitmap; });
            overlays.tints.push_back({result->mask, item.color(),
                                      previewing ? 0
                                      : selected ? 0.28F
                                                 : 0.18F,
                                      bitmap});
            if (session.showDisagreement && result->disagreement) {
                overlays.marks.push_back({result->disagreement->mask, disagreementColor, 0.9F});
            }
        }
    }
    return scene;
}

} // namespace txs::viewer
