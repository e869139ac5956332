// A tile of the output says, from the last step back to the first, which rectangle of each result
// it needs. Those are then computed in turn, in memory that the thread keeps.

#include "cpu/chain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory_resource>
#include <vector>

#include "core/error.hpp"
#include "cpu/move_kernels.hpp"
#include "cpu/paint.hpp"
#include "cpu/point_kernels.hpp"
#include "cpu/point_row.hpp"
#include "cpu/scratch.hpp"

namespace txs::cpu {
namespace {

constexpr std::size_t mostCachedBytes = std::size_t{24} << 20;
/// Of all that lies between a tile's steps.
constexpr std::size_t bytesInTile = std::size_t{512} << 10;
/// A result that tiles would read further than this beyond their edges is computed once, and kept.
constexpr int widestMargin = 40;
constexpr int narrowestTile = 256;
/// A tile's pixels times their reach.
constexpr std::int64_t mostTileWork = std::int64_t{1} << 27;
/// A tile of a shrunken frame is made from about this many pixels.
constexpr double mostPixelsRead = 1 << 20;

/// The lists of one call lie on its stack, unless the chain is very long.
class StackMemory : public std::pmr::monotonic_buffer_resource {
public:
    StackMemory() : monotonic_buffer_resource(&bytes_, sizeof bytes_) {}

private:
    std::array<std::max_align_t, 96> bytes_;
};

Reorder asItAffects(const ImageFormat& format, Reorder order) {
    return {order.swapRedAndBlue && format.channels >= 3, order.flipRows};
}

Rect reordered(const Rect& area, int height, Reorder order) {
    return order.flipRows ? Rect{area.x, height - area.bottom(), area.width, area.height} : area;
}

/// The rectangles that its tiles read would overlap a great deal.
bool slants(const FilterPlan& step) {
    const std::array m = step.moves.value_or(Transform()).matrix;
    return m[6] != 0 || m[7] != 0 || (m[0] != 0 && m[1] != 0) || (m[3] != 0 && m[4] != 0);
}

/// The pixels of its input for each one of its output, if that is over 1.
double shrinkingOf(const FilterPlan& step) {
    const std::array m = step.moves.value_or(Transform()).matrix;
    return slants(step) ? 1
                        : std::clamp(m[8] * m[8] / std::abs(m[0] * m[4] - m[1] * m[3]), 1.0, 1e6);
}

/// Result 0 is the input, and result n that of the nth step.
class Chain {
public:
    /// `wanted` is around every area that will be computed.
    Chain(std::span<const FilterPlan> steps, ImageView input, const ChainOptions& options,
          const Rect& wanted, ThreadPool& pool)
        : steps_(steps), input_(input), options_{asItAffects(input.format, options.input),
                                                 asItAffects(steps.back().output, options.output),
                                                 options.cancelled},
          pool_(pool), results_(steps.size() + 1, &memory_) {
        if (!options_.input.any()) {
            results_[0].kept = Patch::of(input);
        }
        for (std::size_t result = 1; result <= steps.size(); ++result) {
            results_[result].step = planOf(result).cpu.get();
            results_[result].joinsNext = result < steps.size() && results_[result].step->point &&
                                         steps[result].cpu->point && feedsOnlyNext(steps, result);
        }
        useTables(wanted.area());
        keepFarReadResults(reordered(wanted, steps.back().output.height, options_.output));
    }

    /// With `staged`, the result too stays in the cache, to be copied on.
    [[nodiscard]] Size tile(bool staged = false) const { return tileOf(steps_.size(), staged); }

    /// The area is in the output's stored order.
    void compute(const Rect& area, MutableImageView into, bool bypassCache) const {
        if (!options_.output.any()) {
            compute(steps_.size(), area, into, bypassCache);
            return;
        }
        thread_local Scratch scratch;
        const MutableImageView upright{into.format, scratch.atLeast(into.format.bytes()),
                                       into.format.rowBytes()};
        compute(steps_.size(), reordered(area, steps_.back().output.height, options_.output),
                upright, false);
        copyInOrder(upright, into, options_.output);
        scratch.trim();
    }

    /// Calls `work` for tiles of about that size that cover the area, on the pool's threads.
    template <typename Work> void forEachTile(const Rect& area, Size tile, const Work& work) const {
        if (area.width <= tile.width && area.height <= tile.height) {
            work(area);
            return;
        }
        const int across = divideRoundingUp(area.width, tile.width);
        const int down = divideRoundingUp(area.height, tile.height);
        // A warp works in pieces of 128 columns.
        const int unit = std::ranges::any_of(steps_, slants) ? 128 : 64;
        const Size even{divideRoundingUp(area.width, across * unit) * unit,
                        divideRoundingUp(area.height, down)};
        pool_.forEach(static_cast<std::size_t>(across) * static_cast<std::size_t>(down),
                      [&](std::size_t task) {
                          const int index = static_cast<int>(task);
                          const Rect part = intersect({area.x + index % across * even.width,
                                                       area.y + index / across * even.height,
                                                       even.width, even.height},
                                                      area);
                          if (!part.empty()) {
                              work(part);
                          }
                      });
    }

private:
    struct Result {
        /// Null where a later step's table stands for it.
        const Step* step = nullptr;
        /// It goes straight into the next step, a chunk at a time.
        bool joinsNext = false;
        /// All that any tile needs of it, if that is there before the tiles start.
        std::optional<Patch> kept{};
        /// How far beyond a tile it is read.
        int margin = 0;
    };

    [[nodiscard]] const FilterPlan& planOf(std::size_t result) const { return steps_[result - 1]; }
    [[nodiscard]] const ImageFormat& formatOf(std::size_t result) const {
        return result == 0 ? input_.format : planOf(result).output;
    }

    void useTables(std::int64_t pixels) {
        const auto bySample = [&](std::size_t result) {
            return planOf(result).cpu->sampleCycles > 0;
        };
        for (std::size_t first = 1, last = 1; first < steps_.size(); first = ++last) {
            while (bySample(last) && results_[last].joinsNext && bySample(last + 1)) {
                ++last;
            }
            if (const auto row = steps_.subspan(first - 1, last + 1 - first);
                worthATable(row, pixels)) {
                tables_.reserve(steps_.size());
                for (std::size_t result = first; result < last; ++result) {
                    results_[result].step = nullptr;
                }
                results_[last].step = &tables_.emplace_back(tableFor(row));
            }
        }
    }

    void keepFarReadResults(const Rect& wanted) {
        const auto tooFar = [&](std::size_t result) {
            return results_[result].margin > widestMargin && !results_[result].kept;
        };
        bool any = false;
        for (std::size_t result = steps_.size(); result > 0; --result) {
            const int margin = tooFar(result) ? 0 : results_[result].margin;
            for (const StepInput& input : planOf(result).inputs) {
                if (!input.image) {
                    int& wider = results_[input.result].margin;
                    wider = std::max({wider, margin + planOf(result).reach,
                                      slants(planOf(result)) ? widestMargin + 1 : 0});
                    any = any || tooFar(input.result);
                }
            }
        }
        if (!any) {
            return;
        }
        std::vector<Rect> needed(results_.size());
        findNeeds(steps_.size(), wanted, needed);
        for (std::size_t result = 0; result < steps_.size(); ++result) {
            if (const Rect area = needed[result]; tooFar(result) && !area.empty()) {
                const MutableImageView whole =
                    images_.emplace_back(formatOf(result).resized(area.size())).view();
                forEachTile(area, tileOf(result), [&](const Rect& part) {
                    compute(result, part, whole.crop(part.moved(-area.x, -area.y)), false);
                });
                results_[result].kept = {whole, area, formatOf(result).size()};
            }
        }
    }

    /// Tall enough that the rows which two tiles both work along are few.
    [[nodiscard]] Size tileOf(std::size_t target, bool staged = false) const {
        const ImageFormat& format = formatOf(target);
        const auto own = static_cast<double>(format.pixelBytes());
        double between = staged ? 2 * own : 0;
        // A result's pixels for each of the target's.
        double density = 1;
        int reach = 0;
        for (std::size_t result = target; !results_[result].kept; --result) {
            if (result < target && !results_[result].joinsNext) {
                between += density * static_cast<double>(formatOf(result).pixelBytes());
            }
            if (result == 0) {
                break;
            }
            density = std::min(density * shrinkingOf(planOf(result)), mostPixelsRead);
            reach += static_cast<int>(
                std::lround(std::ceil(planOf(result).reach / std::sqrt(density) - 0.25)));
        }
        const auto pixels = static_cast<int>(
            std::min(bytesInTile / std::max(between, own), mostPixelsRead / density));
        const int rows = std::max(density > 4 ? 16 : 64, 32 * std::min(reach, 1024));
        if (reach == 0) {
            return {format.width, std::max(1, pixels / format.width)};
        }
        // With nothing between steps to keep in the cache, a window's kernel cuts its own strips.
        const bool alone = between == 0 && !planOf(target).moves;
        const int columns = std::min(
            std::max({pixels / rows, rows / 2, alone ? 4096 : narrowestTile}), format.width);
        Size tile{columns, std::min(std::max(rows, pixels / columns), format.height)};
        // A far reach makes few tiles, which would leave threads idle and be slow to cancel.
        const int parts = pool_.threads() > 1 ? 4 * pool_.threads() : 0;
        const int shortest = std::max(narrowestTile, 4 * reach);
        while ((tile.area() * parts > format.size().area() || tile.area() * reach > mostTileWork) &&
               std::max(tile.width, tile.height) >= 2 * shortest) {
            int& longer = tile.width > tile.height ? tile.width : tile.height;
            longer = divideRoundingUp(longer, 2);
        }
        return tile;
    }

    void findNeeds(std::size_t target, const Rect& area, std::span<Rect> needed) const {
        needed[target] = area;
        for (std::size_t result = target; result > 0; --result) {
            if (!results_[result].kept) {
                planOf(result).addNeeds(needed[result], needed);
            }
        }
    }

    void compute(std::size_t target, const Rect& area, MutableImageView into,
                 bool bypassCache) const {
        if (options_.cancelled != nullptr && *options_.cancelled && (*options_.cancelled)()) {
            throw Cancelled();
        }
        StackMemory memory;
        std::pmr::vector<Rect> needed(target + 1, &memory);
        findNeeds(target, area, needed);
        const auto bytesOf = [&](std::size_t result) {
            const bool stored = !results_[result].kept && !results_[result].joinsNext;
            return stored ? wholeLines(formatOf(result).resized(needed[result].size()).bytes()) : 0;
        };
        std::size_t bytes = 0;
        for (std::size_t result = 0; result < target; ++result) {
            bytes += bytesOf(result);
        }
        thread_local Scratch scratch;
        std::byte* unused = bytes > 0 ? scratch.atLeast(bytes) : nullptr;

        std::pmr::vector<Patch> patches(target + 1, &memory);
        const auto patchOf = [&](const StepInput& input) {
            return input.image ? Patch::of(input.image->held().pixels) : patches[input.result];
        };
        std::pmr::vector<PointLink> links(&memory);
        links.reserve(target);
        std::size_t rowStart = 1;
        for (std::size_t result = 0; result <= target; ++result) {
            const Result& own = results_[result];
            const Rect& part = needed[result];
            const ImageFormat format = formatOf(result).resized(part.size());
            const MutableImageView output =
                result == target ? into : MutableImageView{format, unused, format.rowBytes()};
            unused += result < target ? bytesOf(result) : 0;
            patches[result] = own.kept.value_or(Patch{output, part, formatOf(result).size()});
            if (own.kept || part.empty()) {
                rowStart = result + 1;
            } else if (result == 0) {
                copyInOrder(input_.crop(reordered(part, input_.format.height, options_.input)),
                            output, options_.input);
            } else if (own.step != nullptr && own.step->area) {
                const std::vector<StepInput>& inputs = planOf(result).inputs;
                std::array<Patch, mostStepInputs> read;
                std::transform(inputs.begin(), inputs.end(), read.begin(), patchOf);
                own.step->area(std::span(read).first(inputs.size()), part, output);
                rowStart = result + 1;
            } else if (own.step != nullptr) {
                PointLink& link = links.emplace_back(PointLink{&planOf(result), own.step});
                for (std::size_t other = 1; other < link.plan->inputs.size(); ++other) {
                    link.others[other - 1] = patchOf(link.plan->inputs[other]).at(part);
                }
                if (!own.joinsNext) {
                    runPoints(links, patchOf(planOf(rowStart).inputs.front()).at(part), output,
                              bypassCache && result == target);
                    links.clear();
                    rowStart = result + 1;
                }
            }
        }
        if (bytes > 0) {
            scratch.trim();
        }
    }

    std::span<const FilterPlan> steps_;
    ImageView input_;
    ChainOptions options_;
    ThreadPool& pool_;
    StackMemory memory_;
    std::pmr::vector<Result> results_;
    std::vector<Step> tables_;
    std::vector<Image> images_;
};

/// Rectangles of at most about that size, which hold the mask and little else.
std::vector<Rect> tilesOver(const SpanMask& mask, const Rect& bounds, Size tile) {
    constexpr int columnWidth = 64;
    const auto columnOf = [&](int x) {
        return static_cast<std::size_t>(x - bounds.x) / columnWidth;
    };
    std::vector<Rect> tiles;
    std::vector<Rect> columns;
    for (auto span = mask.spans.begin(); span != mask.spans.end();) {
        columns.assign(columnOf(bounds.right() - 1) + 1, {});
        for (const int top = span->y; span != mask.spans.end() && span->y - top < tile.height;
             ++span) {
            for (int x = span->begin; x < span->end;) {
                const int end = std::min(span->end, x + columnWidth - (x - bounds.x) % columnWidth);
                columns[columnOf(x)] = enclose(columns[columnOf(x)], {x, span->y, end - x, 1});
                x = end;
            }
        }
        bool open = false;
        for (const Rect& column : columns) {
            if (open && !column.empty() && column.right() - tiles.back().x <= tile.width) {
                tiles.back() = enclose(tiles.back(), column);
            } else if (!column.empty()) {
                tiles.push_back(column);
            }
            open = !column.empty();
        }
    }
    return tiles;
}

bool readsOnlyItsOwnPlace(const FilterPlan& step) {
    return step.cpu->point != nullptr;
}

} // namespace

bool runsInPlace(std::span<const FilterPlan> steps, const ChainOptions& options) {
    return std::ranges::all_of(steps, readsOnlyItsOwnPlace) &&
           options.input.flipRows == options.output.flipRows &&
           steps.back().output == steps.front().inputs.front().format;
}

void runChain(std::span<const FilterPlan> steps, ImageView input, MutableImageView output,
              ThreadPool& pool, const ChainOptions& options) {
    const Rect frame = Rect::of(output.format.size());
    if (frame.empty()) {
        return;
    }
    const Chain chain(steps, input, options, frame, pool);
    const bool bypassCache =
        input.data != output.data && input.format.bytes() + output.format.bytes() > mostCachedBytes;
    chain.forEachTile(frame, chain.tile(), [&](const Rect& part) {
        chain.compute(part, output.crop(part), bypassCache);
    });
}

void runChainToPlanes(std::span<const FilterPlan> steps, ImageView input,
                      std::span<const MutableImageView> planes, ThreadPool& pool,
                      const ChainOptions& options) {
    const Rect frame = Rect::of(steps.back().output.size());
    const Chain chain(steps, input, options, frame, pool);
    chain.forEachTile(frame, chain.tile(true), [&](const Rect& part) {
        thread_local Scratch scratch;
        const ImageFormat format = steps.back().output.resized(part.size());
        const MutableImageView tile{format, scratch.atLeast(format.bytes()), format.rowBytes()};
        chain.compute(part, tile, false);
        std::vector<MutableImageView> parts(planes.size());
        std::ranges::transform(planes, parts.begin(),
                               [&](const MutableImageView& plane) { return plane.crop(part); });
        copyToPlanes(tile, parts);
        scratch.trim();
    });
}

void runChainInside(std::span<const FilterPlan> steps, ImageView input, MutableImageView image,
                    const SpanMask& mask, ThreadPool& pool, const ChainOptions& options) {
    if (mask.spans.empty()) {
        return;
    }
    const Rect bounds = mask.bounds();
    const Chain chain(steps, input, options, bounds, pool);
    const std::vector<Rect> tiles = tilesOver(mask, bounds, chain.tile());
    std::vector<Image> results(tiles.size());
    const auto paste = [&](std::size_t index) {
        const Rect& tile = tiles[index];
        replaceInside(image.crop(tile), results[index].view(),
                      mask.clipped(tile).moved(-tile.x, -tile.y), pool);
        results[index] = {};
    };
    // In place, a tile must not change what its neighbours have yet to read.
    const bool atOnce =
        input.data != image.data || std::ranges::all_of(steps, readsOnlyItsOwnPlace);
    pool.forEach(tiles.size(), [&](std::size_t index) {
        results[index].reset(steps.back().output.resized(tiles[index].size()));
        chain.compute(tiles[index], results[index].view(), false);
        if (atOnce) {
            paste(index);
        }
    });
    if (!atOnce) {
        pool.forEach(tiles.size(), paste);
    }
}

} // namespace txs::cpu
