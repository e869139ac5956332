#include "core/growth.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/owned_runs.hpp"

// The nearest pixel of any mask is found as an exact distance map is: along each column, and then
// along each row. Both look only near the masks.

namespace txs {
namespace {

/// The parts of a row's runs that lie in none of `cover`, which are in order and apart.
template <typename Take>
void eachUncovered(std::span<const OwnedRun> runs, std::span<const OwnedRun> cover,
                   const Take& take) {
    auto next = cover.begin();
    for (OwnedRun rest : runs) {
        while (next != cover.end() && next->end <= rest.begin) {
            ++next;
        }
        for (auto cut = next; cut != cover.end() && cut->begin < rest.end; ++cut) {
            if (rest.begin < cut->begin) {
                take(OwnedRun{rest.begin, cut->begin, rest.owner});
            }
            rest.begin = cut->end;
        }
        if (rest.begin < rest.end) {
            take(rest);
        }
    }
}

class Grower {
public:
    Grower(const OwnedRuns& owned, std::size_t owners, double distance, Size frame)
        : owned_(owned), frame_(frame), owners_(static_cast<std::int64_t>(owners)),
          // The square of a root may fall just short.
          limit_(static_cast<std::int64_t>(distance * distance + 1e-9)),
          reach_(static_cast<int>(distance + 1e-9)),
          columns_(static_cast<std::size_t>(frame.width)),
          lastNear_(static_cast<std::size_t>(frame.width / block) + 1, never),
          sources_(columns_.size() + 3) {
        for (std::int64_t dy = 0; dy <= reach_; ++dy) {
            widths_.push_back(static_cast<int>(std::sqrt(static_cast<double>(limit_ - dy * dy))));
        }
        linkTops();
    }

    /// `take(y, run)` gets the added runs, row by row and from the left.
    template <typename Take> void run(const Take& take) {
        const int first = std::max(owned_.top() - reach_, 0);
        const int end = std::min(owned_.bottom() + reach_, frame_.height);
        for (int y = first, marked = owned_.top(); y < end; ++y) {
            for (; marked <= y + reach_ && marked < owned_.bottom(); ++marked) {
                for (const OwnedRun& run : owned_.row(marked)) {
                    std::fill(lastNear_.begin() + run.begin / block,
                              lastNear_.begin() + (run.end - 1) / block + 1, marked);
                }
            }
            passRow(y);
            const OwnedRun* left = nullptr;
            const auto takeInRow = [&](const OwnedRun& run) { take(y, run); };
            for (const OwnedRun& right : owned_.row(y)) {
                fillGap(y, left, &right, takeInRow);
                left = &right;
            }
            fillGap(y, left, nullptr, takeInRow);
        }
    }

private:
    static constexpr int block = 8;
    static constexpr int never = std::numeric_limits<int>::min() / 2;

    /// A pixel of a mask that has a free one over it.
    struct Top {
        int y = -never;
        std::uint32_t owner = 0;
        /// The next in its column.
        std::uint32_t next = 0;
    };
    /// The nearest pixels of masks, above and below the row in hand.
    struct Column {
        int above = never;
        std::uint32_t ownerAbove = 0;
        Top below{};
    };
    /// The nearest pixel of one column.
    struct Source {
        int x;
        int dy;
        std::uint32_t owner;
    };

    void linkTops() {
        // Round masks have about as many tops as runs, and doubling would hold them thrice.
        std::size_t runs = 0;
        for (int y = owned_.top(); y < owned_.bottom(); ++y) {
            runs += owned_.row(y).size();
        }
        tops_.reserve(runs + runs / 4);
        for (int y = owned_.bottom() - 1; y >= owned_.top(); --y) {
            eachUncovered(owned_.row(y), owned_.row(y - 1), [&](const OwnedRun& run) {
                for (int x = run.begin; x < run.end; ++x) {
                    Top& below = columns_[static_cast<std::size_t>(x)].below;
                    tops_.push_back(below);
                    below = {y, run.owner, static_cast<std::uint32_t>(tops_.size() - 1)};
                }
            });
        }
    }

    void passRow(int y) {
        eachUncovered(owned_.row(y - 1), owned_.row(y), [&](const OwnedRun& run) {
            for (int x = run.begin; x < run.end; ++x) {
                Column& column = columns_[static_cast<std::size_t>(x)];
                column = {y - 1, run.owner, tops_[column.below.next]};
            }
        });
    }

    /// Those of the free pixels between two runs, of which null stands for the border.
    std::span<const Source> sourcesBetween(int y, const OwnedRun* left, const OwnedRun* right) {
        const int begin = left != nullptr ? left->end : 0;
        const int end = right != nullptr ? right->begin : frame_.width;
        Source* next = sources_.data();
        if (left != nullptr) {
            *next++ = {begin - 1, 0, left->owner};
        }
        const int reach = reach_;
        const Column* const columns = columns_.data();
        const int* const first = lastNear_.data();
        const int* const last = first + (end - 1) / block + 1;
        const auto isNear = [&](int row) { return row >= y - reach; };
        for (const int* near = first + begin / block; near != last;) {
            near = std::find_if(near, last, isNear);
            const int from = std::max(static_cast<int>(near - first) * block, begin);
            near = std::find_if_not(near, last, isNear);
            const int to = std::min(static_cast<int>(near - first) * block, end);
            // With no branch, as none could be foreseen.
            for (int x = from; x < to; ++x) {
                const std::int64_t above =
                    std::int64_t{y - columns[x].above} << 32 | columns[x].ownerAbove;
                const std::int64_t below =
                    std::int64_t{columns[x].below.y - y} << 32 | columns[x].below.owner;
                const std::int64_t nearer = std::min(above, below);
                *next = {x, static_cast<int>(nearer >> 32), static_cast<std::uint32_t>(nearer)};
                next += next->dy <= reach ? 1 : 0;
            }
        }
        if (right != nullptr) {
            *next++ = {end, 0, right->owner};
        }
        return {sources_.data(), next};
    }

    template <typename Take>
    void fillGap(int y, const OwnedRun* left, const OwnedRun* right, const Take& take) {
        const int begin = left != nullptr ? left->end : 0;
        const int end = right != nullptr ? right->begin : frame_.width;
        if (begin == end) {
            return;
        }
        const int reach = reach_;
        const int* const widths = widths_.data();
        // The sources whose pixels in this row may meet are settled together.
        for (std::span<const Source> rest = sourcesBetween(y, left, right); !rest.empty();) {
            OwnedRun run{rest[0].x, rest[0].x, rest[0].owner};
            bool mixed = false;
            std::size_t count = 0;
            for (; count < rest.size() && rest[count].x - reach <= run.end; ++count) {
                const Source& source = rest[count];
                const int width = widths[source.dy];
                mixed |= source.owner != run.owner;
                mixed |= source.x - width > run.end;
                run.begin = std::min(run.begin, source.x - width);
                run.end = std::max(run.end, source.x + width + 1);
            }
            run = {std::max(run.begin, begin), std::min(run.end, end), run.owner};
            if (run.begin < run.end) {
                mixed ? share(run, rest.first(count), take) : take(run);
            }
            rest = rest.subspan(count);
        }
    }

    /// By the lower envelope of the sources' squared distances, whose last digits are their owners.
    template <typename Take>
    void share(const OwnedRun& range, std::span<const Source> sources, const Take& take) {
        const auto cost = [&](const Source& source, std::int64_t x) {
            return ((x - source.x) * (x - source.x) + std::int64_t{source.dy} * source.dy) *
                       owners_ +
                   source.owner;
        };
        lowest_.clear();
        for (const Source& source : sources) {
            while (!lowest_.empty() && cost(lowest_.back().first, lowest_.back().second) >
                                           cost(source, lowest_.back().second)) {
                lowest_.pop_back();
            }
            std::int64_t from = range.begin;
            if (!lowest_.empty()) {
                const auto& [last, start] = lowest_.back();
                from =
                    start + 1 +
                    (cost(source, start) - cost(last, start)) / (2 * owners_ * (source.x - last.x));
            }
            if (from < range.end) {
                lowest_.emplace_back(source, static_cast<int>(from));
            }
        }
        for (std::size_t at = 0; at < lowest_.size(); ++at) {
            const auto& [source, from] = lowest_[at];
            const int width = widths_[static_cast<std::size_t>(source.dy)];
            const int to = at + 1 < lowest_.size() ? lowest_[at + 1].second : range.end;
            const OwnedRun run{std::max(from, source.x - width), std::min(to, source.x + width + 1),
                               source.owner};
            if (run.begin < run.end) {
                take(run);
            }
        }
    }

    const OwnedRuns& owned_;
    Size frame_;
    std::int64_t owners_;
    /// The greatest squared distance, and the greatest along an axis.
    std::int64_t limit_;
    int reach_;
    /// How far a source reaches along a row that is so many from its own.
    std::vector<int> widths_;
    std::vector<Column> columns_;
    std::vector<Top> tops_;
    /// For each block of columns, the last row in reach that has a mask's pixel in it.
    std::vector<int> lastNear_;
    std::vector<Source> sources_;
    /// Each with the column from which it is the nearest.
    std::vector<std::pair<Source, int>> lowest_;
};

void appendJoined(std::vector<Span>& spans, const Span& span) {
    if (!spans.empty() && spans.back().y == span.y && spans.back().end == span.begin) {
        spans.back().end = span.end;
    } else {
        spans.push_back(span);
    }
}

} // namespace

std::vector<SpanMask> grownMasks(std::span<const SpanMask* const> masks, double distance,
                                 Size frame, Growth growth) {
    std::vector<SpanMask> grown(masks.size());
    // What is left of each mask's own spans, which go in between the added ones.
    std::vector<std::span<const Span>> own(masks.size());
    for (std::size_t index = 0; index < masks.size(); ++index) {
        const std::vector<Span>& spans = masks[index]->spans;
        own[index] = growth == Growth::WithOwn ? spans : std::span<const Span>();
        grown[index].spans.reserve((growth == Growth::WithOwn ? 1 : 2) * spans.size() +
                                   2 * static_cast<std::size_t>(std::min(distance, 16.0)));
    }
    const auto catchUp = [&](std::size_t index, int y, int x) {
        std::span<const Span>& rest = own[index];
        for (; !rest.empty() && (rest[0].y != y ? rest[0].y < y : rest[0].begin < x);
             rest = rest.subspan(1)) {
            appendJoined(grown[index].spans, rest[0]);
        }
    };
    const OwnedRuns owned = OwnedRuns(masks).withoutOverlaps();
    Grower(owned, masks.size(), distance, frame).run([&](int y, const OwnedRun& run) {
        catchUp(run.owner, y, run.begin);
        appendJoined(grown[run.owner].spans, {y, run.begin, run.end});
    });
    for (std::size_t index = 0; index < masks.size(); ++index) {
        catchUp(index, frame.height, 0);
    }
    return grown;
}

} // namespace txs
