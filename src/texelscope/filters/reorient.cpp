// `flip` and `rotate`, which keep every pixel whole.

#include "core/reorder.hpp"
#include "cpu/move_kernels.hpp"
#include "filters/moving.hpp"

namespace txs::filters {
namespace {

/// The rows become columns first, if they do, and then the result is mirrored.
struct Reorientation {
    bool transposes = false;
    bool mirrorsX = false;
    bool mirrorsY = false;

    void copy(ImageView from, MutableImageView to) const {
        if (transposes) {
            cpu::copyTurned(from, to, mirrorsX);
        } else if (mirrorsX) {
            cpu::copyMirrored(from, to, mirrorsY);
        } else {
            copyReordered(from, to, {.flipRows = mirrorsY});
        }
    }
};

void planReorientation(Planning& step, Reorientation how) {
    const Size input = step.input().size();
    const Size size = how.transposes ? Size{input.height, input.width} : input;
    const Transform mirror{{how.mirrorsX ? -1.0 : 1, 0, how.mirrorsX ? size.width : 0.0, 0,
                            how.mirrorsY ? -1.0 : 1, how.mirrorsY ? size.height : 0.0, 0, 0, 1}};
    const Transform moves =
        how.transposes ? Transform{{0, 1, 0, 1, 0, 0, 0, 0, 1}}.then(mirror) : mirror;
    const Transform back = moves.inverse();
    const auto kernel = [=](std::span<const cpu::Patch> inputs, const Rect& area,
                            MutableImageView output) {
        const cpu::Patch& patch = inputs.front();
        how.copy(patch.at(back.boxAround(area, 0, patch.area)), output);
    };
    const auto passesOn = [=](const Rect& from, const Rect& to) {
        const Rect read = back.boxAround(to, 0, from).moved(-from.x, -from.y);
        return std::vector{
            ShaderPass{.file = "filter/reorient.glsl",
                       .parameters = {static_cast<float>(read.x), static_cast<float>(read.y)},
                       .constants = {how.transposes, how.mirrorsX, how.mirrorsY}}};
    };
    step.add(movingPlan(step, size, moves, kernel, passesOn));
}

} // namespace

Definition flipFilter() {
    return {.name = "flip",
            .summary = "Mirrors the frame",
            .group = Group::Geometry,
            .words = "mirror reflect horizontal vertical upside down",
            .parameters = {{.name = "axis",
                            .help = "x swaps left and right, and y top and bottom",
                            .kind = Parameter::Kind::Choice,
                            .choices = {"x", "y"}}},
            .example = "axis=x",
            .anyType = true,
            .movesPixels = true,
            .plan = [](Planning& step) {
                const bool x = step.choice("axis") == "x";
                planReorientation(step, {.mirrorsX = x, .mirrorsY = !x});
            }};
}

Definition rotateFilter() {
    return {.name = "rotate",
            .summary = "Turns the frame by quarters",
            .group = Group::Geometry,
            .words = "turn 90 180 270 orientation portrait landscape",
            .parameters = {{.name = "turns",
                            .help = "quarter turns, clockwise; warp turns by any angle",
                            .min = -4,
                            .max = 4,
                            .sliderMax = 3,
                            .whole = true}},
            .anyType = true,
            .movesPixels = true,
            .plan = [](Planning& step) {
                const int turns = (step.whole("turns") + 4) % 4;
                planReorientation(step, {turns % 2 == 1, turns == 1 || turns == 2, turns >= 2});
            }};
}

} // namespace txs::filters
