#include <limits>
#include <optional>

#include "cpu/row_samples.hpp"
#include "filters/disk_cover.hpp"
#include "filters/point_plans.hpp"
#include "filters/small_morphology.hpp"
#include "filters/windows.hpp"

namespace txs::filters {
namespace {

using Extreme = cpu::Fold::Kind;

/// The least or the greatest of a window. Floats are compared as keys, of which NaN's wins.
class Morphology {
public:
    Morphology(SampleType type, Extreme kind, int radius, std::optional<DiskCover> disk)
        : fold_(cpu::Fold::ofIntegers(kind, bytesPerSample(type))), radius_(radius),
          half_(disk ? disk->half : radius), disk_(std::move(disk)) {}

    void operator()(std::span<const cpu::Patch> inputs, const Rect& area,
                    MutableImageView output) const {
        const int width = cpu::widthInCache(sideOf(radius_), output.format.pixelBytes(), 8 * half_);
        cpu::forEachStrip(area, output, width, [&](const Rect& strip, MutableImageView part) {
            run(inputs.front(), strip, part);
        });
    }

private:
    static std::size_t sideOf(int radius) { return 2 * static_cast<std::size_t>(radius) + 1; }

    void run(const cpu::Patch& input, const Rect& strip, MutableImageView output) const {
        const bool floats = output.format.type == SampleType::F32;
        const bool least = fold_.kind == Extreme::Least;
        const std::size_t pixelBytes = output.format.pixelBytes();
        const std::size_t bytes = output.format.rowBytes();
        // Whatever a reflection would show is in the window already.
        const cpu::PaddedRows rows(input, strip, radius_,
                                   floats ? std::nullopt
                                          : std::optional(least ? std::byte{0xFF} : std::byte{0}));
        const int inner = radius_ - half_;
        const std::size_t squareBytes = bytes + (sideOf(inner) - 1) * pixelBytes;
        const cpu::FoldAlong along(fold_, sideOf(half_), pixelBytes, squareBytes);
        cpu::FoldAcross across(fold_, sideOf(half_), squareBytes, 0);
        const std::size_t kept = disk_ ? sideOf(radius_) : 1;
        const cpu::Lines originalLines(kept, rows.bytes());
        const cpu::Lines squareLines(sideOf(inner), squareBytes);
        const cpu::Lines keys(1, bytes);
        cpu::RowRing originals(kept);
        cpu::RowRing squares(sideOf(inner));
        std::vector<const std::byte*> taps(disk_ ? disk_->centers.size() + 4 : 0);

        for (int y = -radius_; y < strip.height + radius_; ++y) {
            std::byte* line = originalLines.at(originals.slot());
            const std::byte* row = floats ? line : rows.row(strip.y + y, line);
            if (floats) {
                using Key = std::numeric_limits<std::int32_t>;
                cpu::floatsToKeys(rows.row(strip.y + y), line, rows.samples(),
                                  least ? Key::min() : Key::max());
            }
            originals.push(row);
            std::byte* result = y < radius_ ? nullptr
                                : floats    ? keys.at()
                                            : output.row(y - radius_);
            std::byte* square = squareLines.at(squares.slot());
            along.run(row, across.next());
            across.take(disk_ && y + radius_ >= 2 * half_ ? square : result);
            squares.push(square);
            if (result != nullptr && disk_) {
                aim(taps, originals, squares, pixelBytes);
                fold_.rows(taps, bytes, result);
            }
            if (result != nullptr && floats) {
                cpu::floatsFromKeys(result, output.row(y - radius_), bytes / sizeof(float));
            }
        }
    }

    void aim(std::span<const std::byte*> taps, const cpu::RowRing& originals,
             const cpu::RowRing& squares, std::size_t pixelBytes) const {
        const auto at = [pixelBytes](const cpu::RowRing& ring, int x, int y) {
            return ring.rows()[y] + static_cast<std::size_t>(x) * pixelBytes;
        };
        taps[0] = at(originals, radius_, 0);
        taps[1] = at(originals, 0, radius_);
        taps[2] = at(originals, 2 * radius_, radius_);
        taps[3] = at(originals, radius_, 2 * radius_);
        const int inner = radius_ - half_;
        std::ranges::transform(disk_->centers, taps.begin() + 4, [&](DiskCover::Center center) {
            return at(squares, inner + center.x, inner + center.y);
        });
    }

    cpu::Fold fold_;
    int radius_;
    /// The radius of the squares that the window is made of.
    int half_;
    std::optional<DiskCover> disk_;
};

std::vector<ShaderPass> diskPasses(Extreme kind, const DiskCover& disk, SampleType type) {
    std::vector<ShaderPass> passes;
    if (disk.half > 0) {
        passes = squarePasses(kind, disk.half, type);
    }
    ShaderPass& last = passes.emplace_back(ShaderPass{
        .file = "filter/fold.glsl",
        .entry = "diskPixel",
        .parameters = {static_cast<float>(kind), static_cast<float>(disk.centers.size())}});
    last.taps = static_cast<int>(disk.centers.size()) + 4;
    for (const DiskCover::Center center : disk.centers) {
        last.parameters.push_back(static_cast<float>(center.x));
        last.parameters.push_back(static_cast<float>(center.y));
    }
    return passes;
}

void addExtremes(Planning& step, std::initializer_list<Extreme> kinds) {
    const SampleType type = step.input().type;
    const int radius = step.whole("radius");
    const auto disk =
        step.choice("shape") == "disk" ? std::optional(DiskCover(radius)) : std::nullopt;
    for (const Extreme kind : kinds) {
        const cpu::AreaKernel small = smallMorphology(type, kind, radius, disk.has_value());
        step.add(planOverWindow(step, radius, small ? small : Morphology(type, kind, radius, disk),
                                disk ? diskPasses(kind, *disk, type)
                                     : squarePasses(kind, radius, type)));
    }
}

void planOpen(Planning& step) {
    addExtremes(step, {Extreme::Least, Extreme::Greatest});
}

void planClose(Planning& step) {
    addExtremes(step, {Extreme::Greatest, Extreme::Least});
}

void planTophat(Planning& step) {
    const StepInput input = step.latest();
    (step.whole("dark") == 1 ? planClose : planOpen)(step);
    // An opening is nowhere above the input, and a closing nowhere below it.
    step.add(arithmeticPlan(Arithmetic::Difference, input, step.latest()));
}

Definition shapeFilter(std::string name, std::string summary, std::string words,
                       void (*plan)(Planning&)) {
    return {.name = std::move(name),
            .summary = std::move(summary),
            .group = Group::Shape,
            .words = "morphology " + std::move(words),
            .parameters = {radiusParameter("of the window, in pixels", 200, 25),
                           {.name = "shape",
                            .help = "of the window",
                            .kind = Parameter::Kind::Choice,
                            .choices = {"disk", "square"}}},
            .example = "radius=5",
            .symmetric = true,
            .plan = plan};
}

} // namespace

Definition erodeFilter() {
    return shapeFilter("erode", "Takes the least of a window, which shrinks what is bright",
                       "erosion minimum shrink thin darken",
                       [](Planning& step) { addExtremes(step, {Extreme::Least}); });
}

Definition dilateFilter() {
    return shapeFilter("dilate", "Takes the greatest of a window, which grows what is bright",
                       "dilation maximum grow expand thicken",
                       [](Planning& step) { addExtremes(step, {Extreme::Greatest}); });
}

Definition openFilter() {
    return shapeFilter("open", "Erodes and then dilates, which removes small bright things",
                       "opening despeckle clean specks noise", planOpen);
}

Definition closeFilter() {
    return shapeFilter("close", "Dilates and then erodes, which fills small dark gaps",
                       "closing fill holes gaps join", planClose);
}

Definition tophatFilter() {
    Definition tophat =
        shapeFilter("tophat", "Takes off the background, and leaves what is smaller than a window",
                    "subtract background rolling ball uneven lighting blackhat", planTophat);
    tophat.parameters.push_back({.name = "dark",
                                 .help = "1 leaves dark things on a bright background",
                                 .defaultValue = 0,
                                 .whole = true});
    return tophat;
}

} // namespace txs::filters
