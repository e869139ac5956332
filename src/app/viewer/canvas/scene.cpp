#include "viewer/canvas/scene.hpp"
#include "engine/figure/figure.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/canvas/score_marks.hpp"

#include <cmath>

namespace txs::viewer {
namespace {

constexpr std::size_t mostLiveRegions = 16;
constexpr std::uint32_t disagreementColor = 0xff2a55;
constexpr std::uint32_t parentColor = 0x4dd2ff;
constexpr std::uint32_t droppedColor = 0x7a6f8f;
/// As picture.frag marks NaN.
constexpr std::uint32_t missingColor = 0xcc00cc;

/// Stretched to the largest error.
document::Display differenceDisplay(const Look& look, const ErrorPicture& difference) {
    return {.window = {0, difference.largestFinite > 0 ? difference.largestFinite : 1},
            .map = document::ColorMap::Magma,
            .exposure = look.differenceStops};
}

/// For a picture of format `b`, from that of `a`. Equal shares of full scale look alike.
document::Display displayFor(document::Display display, const ImageFormat& a,
                             const ImageFormat& b) {
    if (a.colorChannels() != b.colorChannels()) {
        display.join();
    }
    const double scale = fullScale(b.type) / fullScale(a.type);
    const auto rescale = [&](document::Interval& window) {
        window = {window.low * scale, window.high * scale};
    };
    rescale(display.window);
    for (document::ChannelDisplay& channel : display.channels) {
        rescale(channel.window);
    }
    return display;
}

/// Likewise, but for the encoding of a render beside a photograph.
document::Display displayOfB(document::Display display, const Results& results) {
    const ImageFormat& a = results.processed->format;
    const ImageFormat& b = results.comparison.rival->format;
    display = displayFor(std::move(display), a, b);
    if (const Frame* file = results.comparison.partner.frame.get();
        file != nullptr && a.type != b.type && showsLight(*file) != showsLight(*results.frame)) {
        const double stops = display.exposure;
        suitToFile(display, *file);
        // The same change of brightness, where it is applied to encoded values.
        constexpr double gamma = 2.2;
        display.exposure = display.srgb ? stops * gamma : stops / gamma;
    }
    return display;
}

std::vector<Picture> sidesOf(const Look& look, const Results& results) {
    const Rect& canvas = look.view.canvas();
    // Until its window is known, 12-bit data would flash black.
    if (!results.source ||
        (look.contrastPending &&
         (results.source->format.type != SampleType::U8 || results.source->format.dataChannels))) {
        return {};
    }
    Picture main{results.processed ? results.processed : results.source, look.display, canvas.x,
                 canvas.right(), results.processed ? look.view.ofResult() : look.view.unmoved()};
    if (look.contrastPending) {
        main.display.channels.clear();
        main.display.window = {0, 255};
    }
    if (const auto& pass = results.passes.picture; pass && results.processed) {
        return {{pass->image, displayFor(main.display, main.image->format, pass->image->format),
                 main.left, main.right, main.view}};
    }
    if (results.prepared && results.objects && !look.view.moves()) {
        const int channel = results.objects->found->searched.channel;
        const engine::Window window =
            results.prepared->windows.at(static_cast<std::size_t>(channel));
        main.image = results.prepared->textures;
        main.display = {.window = {window.low, window.high}};
        main.display.channel = channel;
        return {main};
    }
    const Comparison& comparison = results.comparison;
    Picture rival = main;
    if (comparison.rival && results.processed) {
        rival.image = comparison.rival;
        rival.display = displayOfB(main.display, results);
    }
    if (look.layout == Layout::Flip && look.showsB) {
        return {rival};
    }
    if (const ErrorPicture& difference = comparison.difference;
        look.layout == Layout::Difference && difference.image &&
        difference.image->format.size() == main.image->format.size()) {
        main.image = difference.image;
        main.display = differenceDisplay(look, difference);
    }
    const std::optional<int> divider = look.divider();
    if (!divider) {
        return {main};
    }
    Picture left = main;
    left.right = main.left = *divider;
    if (look.layout == Layout::BeforeAfter) {
        left.image = results.source;
        left.view = look.view.unmoved();
        // A filter has changed the channels that the windows are for.
        if (left.image->format.channels != main.image->format.channels) {
            left.display.join();
        }
    } else {
        main.image = rival.image;
        main.display = rival.display;
    }
    return {left, main};
}

void markGaps(const Sharpened& picture, const document::View& view, Overlays& overlays) {
    const LevelImage& level = picture.over(view.visiblePixels()).back();
    for (const auto& gaps : level.gaps) {
        overlays.tints.push_back({gaps, missingColor, 0.85F, false, true, level.scale});
    }
}

} // namespace

std::vector<Picture> picturesOf(const Look& look, const Results& results) {
    std::vector<Picture> pictures;
    for (const Picture& side : sidesOf(look, results)) {
        const Sharpened* large = results.sharpenedOf(side.image);
        if (large == nullptr) {
            pictures.push_back(side);
            continue;
        }
        for (const LevelImage& level : large->over(side.view.visiblePixels())) {
            pictures.push_back({level.image, side.display, side.left, side.right,
                                side.view.ofLevel(level.scale), level.sourceScale > 1});
        }
    }
    return pictures;
}

Scene sceneOf(const document::Editor& editor, const Look& look, const Results& results,
              float scale) {
    Scene scene{look.view, picturesOf(look, results)};
    const Recipe& recipe = editor.document().recipe;
    // A tint would falsify the very pixels that these are there to show.
    const bool previewing =
        look.comparing() || recipe.limitToRegions || (recipe.fill && !recipe.fill->outside);
    if (results.missing && results.processed && look.layout == Layout::Single) {
        scene.still.tints.push_back({results.missing->mask, missingColor, 0.85F, false, true});
    }
    if (const Sharpened* large = results.sharpenedOf(results.processed);
        large != nullptr && look.layout == Layout::Single) {
        markGaps(*large, look.view.ofResult(), scene.still);
    }
    const double maskScale = results.maskScale.value_or(1);
    if (const auto& pass = results.passes.picture; pass && pass->marks) {
        scene.still.marks.push_back({pass->marks, disagreementColor, 0.6F, false, true});
    }
    if (results.objects) {
        const auto outline = [&](const OutlineLayers& masks, std::uint32_t color, float alpha) {
            for (const auto& mask : masks) {
                scene.still.tints.push_back({mask, color, alpha, true, false, maskScale});
            }
        };
        const ObjectLayers& layers =
            results.objectsInSight ? *results.objectsInSight : results.objects->found->layers;
        outline(layers.parents, parentColor, 0);
        if (!look.objectView.spreadColumn.empty()) {
            outline(layers.dropped, droppedColor, 0);
        }
        outline(layers.kept, engine::plainOutlineColor, previewing ? 0 : 0.12F);
    }
    // The errors then have the colours.
    const bool scored = results.score && results.score->error.empty();
    // Objects within a region would be lost under its tint.
    const bool plain = previewing || results.objects;
    const bool fewSelected = editor.selection().size() <= mostLiveRegions;
    const document::RegionsInView seen = regionsInView(editor, look.view);
    scene.still.crowd = seen.crowd;
    if (scored && seen.crowd) {
        scene.still.crowd->color = FrameScore::matchedColor;
    }
    for (const document::Item* outlined : seen.outlined) {
        const document::Item& item = *outlined;
        const bool selected = editor.isSelected(item.id);
        const std::uint32_t color = scored ? FrameScore::matchedColor : item.color();
        Overlays& overlays = selected && fewSelected ? scene.live : scene.still;
        overlays.outlines.push_back({item.region, color, (selected ? 2.2F : 1.3F) * scale});
        if (const RegionResult* result = results.find(item.id); result != nullptr && result->mask) {
            const std::vector<Part>& parts = item.region->parts;
            const bool bitmap =
                std::any_of(parts.begin(), parts.end(), [](auto& part) { return part.bitmap; });
            overlays.tints.push_back({result->mask, color,
                                      plain || (scored && !selected) ? 0
                                      : selected                     ? 0.28F
                                                                     : 0.18F,
                                      bitmap, !results.maskScale, maskScale});
            if (look.showDisagreement && result->disagreement) {
                overlays.marks.push_back({result->disagreement->mask, disagreementColor, 0.9F});
            }
        }
    }
    if (scored) {
        colorErrors(scene, *results.score);
    }
    return scene;
}

} // namespace txs::viewer
