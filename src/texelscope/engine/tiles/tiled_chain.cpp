#include "engine/tiles/tiled_chain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "engine/picture/gaps.hpp"
#include "engine/tiles/step_on_windows.hpp"
#include "engine/tiles/tiled_survey.hpp"
#include "engine/tiles/windows.hpp"

namespace txs::engine {
namespace {

/// A move reads about this many pixels at a time, if it can.
constexpr std::uint64_t usualPixelsMoved = 1 << 22;

bool isSameInput(const StepInput& one, const StepInput& other) {
    return one.image == other.image && (one.image || one.result == other.result);
}

/// What a step needs of its first input. It is never empty, as no frame is.
Rect neededFor(const FilterPlan& step, const Rect& area) {
    const Rect needed = step.needs(0, area);
    return needed.empty() ? Rect{0, 0, 1, 1} : needed;
}

/// Whole rows or columns are best read together after the move, if they were so before it.
Size blockAfter(const FilterPlan& step, Size block) {
    const Size input = step.inputs.front().format.size();
    const bool rows = block.width >= input.width;
    const bool columns = block.height >= input.height;
    const std::array<double, 9>& m = step.moves->matrix;
    const auto follows = [&](std::size_t axis) {
        const bool flat = m[6] == 0 && m[7] == 0;
        return (rows && columns) || (flat && rows && m[axis] == 0) ||
               (flat && columns && m[axis + 1] == 0);
    };
    return {follows(3) ? step.output.width : 1, follows(0) ? step.output.height : 1};
}

std::array<Rect, 2> halvesOf(const Rect& area, bool sideBySide) {
    const int x = sideBySide ? area.x + area.width / 2 : area.x;
    const int y = sideBySide ? area.y : area.y + area.height / 2;
    return {Rect::between(area.x, area.y, sideBySide ? x : area.right(),
                          sideBySide ? area.bottom() : y),
            Rect::between(x, y, area.right(), area.bottom())};
}

} // namespace

bool TiledChain::needsOnePiece(const FilterPlan& step) {
    return !step.cpu || (step.fit && !step.fitInTiles);
}

TiledChain::TiledChain(const Picture& frame, RecipePlan plan, device::Device& device)
    : frame_(frame), plan_(std::move(plan)), device_(device), onHost_(device.info().onHost) {
    for (FilterPlan& step : plan_.steps) {
        if (step.fitInTiles) {
            step.adopt(step.fitInTiles(TiledSurvey(surveyed(step.inputs.front()), device.host())));
        }
        // They may be large, and each window has its own.
        if (step.passesOn) {
            step.passes.clear();
        }
    }
    fitted_ = true;
}

StepInput TiledChain::last() const {
    return {plan_.steps.empty() ? frame_.pixels.format : plan_.steps.back().output,
            plan_.steps.size()};
}

Picture TiledChain::surveyed(const StepInput& result) const {
    Windows windows = layoutOf(result);
    windows.read = [this, result](const Rect& area, Image& into) {
        if (!result.image && result.result == 0) {
            return frame_.windows->read(area, into);
        }
        Image buffer;
        return copyOut(make(result, area, buffer), area, into);
    };
    Picture picture = Picture::of({result.format}, frame_.path);
    picture.windows = std::make_shared<const Windows>(std::move(windows));
    return picture;
}

TiledChain::Leg TiledChain::legTo(const StepInput& result) const {
    const auto isInLeg = [&](const StepInput& input) {
        return !input.image && input.result > 0 && !stepOf(input.result).moves;
    };
    Leg leg{.first = result};
    if (!isInLeg(result)) {
        return leg;
    }
    // How far past the area each result is read, or -1 if it is not.
    std::vector<int> margins(result.result + 1, -1);
    margins.back() = 0;
    for (std::size_t at = result.result; at > 0; --at) {
        if (margins[at] < 0) {
            continue;
        }
        const FilterPlan& step = stepOf(at);
        leg.results.insert(leg.results.begin(), at);
        leg.margin = std::max(leg.margin, margins[at] + step.reach);
        leg.period = std::lcm(leg.period, step.period);
        leg.inOnePiece = leg.inOnePiece || needsOnePiece(step);
        for (const StepInput& input : step.inputs) {
            if (isInLeg(input)) {
                margins[input.result] = std::max(margins[input.result], margins[at] + step.reach);
            }
        }
    }
    while (isInLeg(leg.first)) {
        leg.first = stepOf(leg.first.result).inputs.front();
    }
    return leg;
}

Windows TiledChain::layoutOf(const StepInput& result) const {
    const Leg leg = legTo(result);
    const Windows& own = *frame_.windows;
    Windows layout{{1, 1}, leg.margin, own.mostPixels, {}, own.cancelled};
    if (leg.inOnePiece) {
        layout.block = result.format.size();
    } else if (leg.first.image) {
        layout.block = leg.first.image->windows ? leg.first.image->windows->block : layout.block;
    } else if (leg.first.result == 0) {
        layout.block = own.block;
        layout.margin += own.margin;
    } else {
        const FilterPlan& step = stepOf(leg.first.result);
        layout.block = blockAfter(step, layoutOf(step.inputs.front()).block);
    }
    return layout;
}

Tiling TiledChain::tiling(Size unit) const {
    const StepInput result = last();
    const Size size = result.format.size();
    const Windows layout = layoutOf(result);
    if (layout.block.width >= size.width && layout.block.height >= size.height) {
        return {size, size};
    }
    // The tiles of a shrunken frame are small, so that threads have enough to share.
    constexpr double fewestPixels = 1 << 14;
    const std::array<double, 9> m = movementOf(plan_.steps).value_or(Transform()).matrix;
    const double share = std::abs(m[0] * m[4] - m[1] * m[3]) / (m[8] * m[8]);
    const double wanted = std::max(fewestPixels, (share < 1 ? share : 1) * usualPixelsMoved);
    return Tiling::suiting(size, layout.block, layout.margin,
                           std::min(layout.mostPixels, static_cast<std::uint64_t>(wanted)), unit);
}

Rect TiledChain::windowFor(const StepInput& result, const Rect& area, Size blocks) const {
    const Leg leg = legTo(result);
    const Rect whole = Rect::of(result.format.size());
    if (leg.inOnePiece) {
        return whole;
    }
    const Size grid = leg.margin == 0 ? blocks : Size{leg.period, leg.period};
    const Rect wide = intersect(area.grown(leg.margin), whole);
    return intersect(Rect::between(wide.x - wide.x % grid.width, wide.y - wide.y % grid.height,
                                   divideRoundingUp(wide.right(), grid.width) * grid.width,
                                   divideRoundingUp(wide.bottom(), grid.height) * grid.height),
                     whole);
}

std::vector<FilterPlan> TiledChain::stepsOn(const StepInput& result, const Rect& window) const {
    const Leg leg = legTo(result);
    std::vector<FilterPlan> steps;
    for (const std::size_t number : leg.results) {
        const FilterPlan& whole = stepOf(number);
        // A shader's further inputs may have any size.
        FilterPlan step = whole.shader ? whole : stepOnWindows(whole, window, window, onHost_);
        for (StepInput& input : step.inputs) {
            const auto own = std::ranges::find(leg.results, input.result);
            if (isSameInput(input, leg.first)) {
                input = {input.format};
            } else if (!input.image && own != leg.results.end()) {
                input.result = static_cast<std::size_t>(own - leg.results.begin()) + 1;
            } else {
                input = {input.format, 0,
                         fetchImage(input, whole.shader ? Rect::of(input.format.size()) : window)};
            }
        }
        steps.push_back(std::move(step));
    }
    return steps;
}

TiledChain::Part TiledChain::make(const StepInput& result, const Rect& area, Image& buffer) const {
    const Rect window = windowFor(result, area);
    Part input = fetch(legTo(result).first, window, buffer);
    std::vector<FilterPlan> steps = stepsOn(result, window);
    if (steps.empty()) {
        return input;
    }
    return {device_.filter(input.frame, steps, plan_.stage), gapsAfter(steps, input.missing),
            window};
}

MissingSamples TiledChain::copyOut(const Part& part, const Rect& area, Image& into) const {
    const Rect own = area.moved(-part.window.x, -part.window.y);
    Image scratch;
    into.reset(part.frame.format().resized(area.size()));
    copyPixels(device_.pixels(part.frame, scratch).crop(own), into.view());
    return part.missing.cropped(own);
}

Picture TiledChain::readPicture(const Rect& area, Image& buffer) const {
    Picture window = windowOf(frame_, area, buffer);
    // As in one piece, a step's figures leave out only what the picture itself calls missing.
    if (fitted_) {
        window.missing = gapsBefore(window, plan_);
    }
    return window;
}

TiledChain::Part TiledChain::fetch(const StepInput& input, const Rect& area, Image& buffer) const {
    if (input.image) {
        const std::shared_ptr<const StepImage> part = fetchImage(input, area);
        return {device_.import(part->pixels, part), part->missing, area};
    }
    if (input.result > 0) {
        return move(stepOf(input.result), area, buffer);
    }
    Picture window = readPicture(area, buffer);
    return {device_.import(window.pixels), std::move(window.missing), area};
}

std::shared_ptr<const StepImage> TiledChain::fetchImage(const StepInput& input,
                                                        const Rect& area) const {
    if (input.image) {
        if (frame_.windows->cancelled && frame_.windows->cancelled()) {
            throw Cancelled();
        }
        return partOf(input.image, area);
    }
    const auto pixels = std::make_shared<Image>();
    Image buffer;
    MissingSamples missing = input.result == 0 ? readPicture(area, *pixels).missing
                                               : copyOut(fetch(input, area, buffer), area, *pixels);
    return std::make_shared<StepImage>(StepImage{pixels->view(), std::move(missing), pixels});
}

void TiledChain::cut(const FilterPlan& step, const Rect& area, std::vector<Rect>& pieces) const {
    const StepInput& input = step.inputs.front();
    const Size size = input.format.size();
    const Windows layout = layoutOf(input);
    const auto windowOfPart = [&](const Rect& part) {
        return windowFor(input, neededFor(step, part));
    };
    const auto decoded = [&](const Rect& part) {
        const Rect window = windowOfPart(part);
        return Size{layout.block.width >= size.width ? size.width : window.width,
                    layout.block.height >= size.height ? size.height : window.height}
            .area();
    };
    const std::int64_t held = windowOfPart(area).area();
    std::optional<std::array<Rect, 2>> best;
    // Halves overlap, which is worth a quarter more work, or any if the limit is passed.
    std::int64_t least =
        std::cmp_greater(held, layout.mostPixels) ? INT64_MAX : decoded(area) * 5 / 4;
    for (const bool sideBySide : {area.width > area.height, area.width <= area.height}) {
        const std::array<Rect, 2> halves = halvesOf(area, sideBySide);
        if (std::cmp_less_equal(held, std::min(layout.mostPixels, usualPixelsMoved)) ||
            halves[0].empty() ||
            std::min(windowOfPart(halves[0]).area(), windowOfPart(halves[1]).area()) >= held) {
            continue;
        }
        // The shorter side is cut only for a clear gain, as squares have the least margin.
        if (const std::int64_t cost = decoded(halves[0]) + decoded(halves[1]); cost < least) {
            best = halves;
            least = cost * 9 / 10;
        }
    }
    if (!best) {
        pieces.push_back(area);
        return;
    }
    for (const Rect& half : *best) {
        cut(step, half, pieces);
    }
}

TiledChain::Part TiledChain::movePiece(const FilterPlan& step, const Rect& area,
                                       Image& buffer) const {
    const Part input = make(step.inputs.front(), neededFor(step, area), buffer);
    std::array steps{stepOnWindows(step, input.window, area, onHost_)};
    steps.front().inputs = {{input.frame.format()}};
    return {device_.filter(input.frame, steps, plan_.stage), gapsAfter(steps, input.missing), area};
}

TiledChain::Part TiledChain::move(const FilterPlan& step, const Rect& area, Image& buffer) const {
    std::vector<Rect> pieces;
    cut(step, area, pieces);
    if (pieces.size() == 1) {
        return movePiece(step, area, buffer);
    }
    buffer.reset(step.output.resized(area.size()));
    const auto channels = static_cast<std::size_t>(step.output.channels);
    std::vector<std::vector<Span>> gaps(channels);
    makeInWaves<Image>(
        device_.pool(), pieces.size(),
        [&](std::size_t index, Image& source) {
            Part part = movePiece(step, pieces[index], source);
            const Rect place = pieces[index].moved(-area.x, -area.y);
            device_.download(part.frame, buffer.view().crop(place));
            for (SpanMask& channel : part.missing.channels) {
                channel = channel.moved(place.x, place.y);
            }
            return std::move(part.missing);
        },
        [&](std::span<MissingSamples> wave) {
            for (const MissingSamples& some : wave) {
                for (std::size_t c = 0; c < some.channels.size(); ++c) {
                    const std::vector<Span>& spans = some.channels[c].spans;
                    gaps[c].insert(gaps[c].end(), spans.begin(), spans.end());
                }
            }
        });
    MissingSamples missing;
    if (!std::ranges::all_of(gaps, [](const auto& spans) { return spans.empty(); })) {
        for (std::vector<Span>& spans : gaps) {
            missing.channels.push_back(SpanMask::fromSpans(std::move(spans)));
        }
    }
    return {device_.import(buffer.view()), std::move(missing), area};
}

} // namespace txs::engine
