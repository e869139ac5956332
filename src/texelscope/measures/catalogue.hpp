#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "measures/definition.hpp"

namespace txs::measures {

/// Every kind of column.
std::span<const Definition> catalogue();

/// Their names, as "count, sum, ...".
const std::string& listNames();

struct Column {
    /// Such as "p99.5".
    std::string name{};
    const Definition* definition = nullptr;
    /// Its place in Columns::fractions.
    std::size_t quantile = 0;
    /// From a name such as "c1_mean": the channel that it is of, whichever the row's is.
    std::optional<std::size_t> channel{};
    /// From one such as "inner_mean": it is of the region's pixels before it grew.
    bool inner = false;

    [[nodiscard]] Scope scope() const { return channel ? Scope::Region : definition->scope(); }
    /// It needs the Findings of a file's regions.
    [[nodiscard]] bool reachesOut() const {
        return channel || inner || definition->readsInner || definition->need == Need::Kin;
    }
    [[nodiscard]] Cell cell(Reading reading) const {
        reading.quantile = quantile;
        return channel || inner ? cellElsewhere(reading) : definition->cell(reading);
    }
    [[nodiscard]] Cell cellElsewhere(const Reading& reading) const;
    bool operator==(const Column&) const = default;
};

/// The figures of a table, in order, and the work that they need.
class Columns {
public:
    Columns() = default;
    /// In any letter case. Throws UsageError for a name that is unknown or comes twice.
    explicit Columns(const std::vector<std::string>& names);
    /// From "mean,p99".
    static Columns parse(std::string_view list);
    /// Those of `texelscope sum`, or of `texelscope measure`.
    static const Columns& defaults(Detail detail);

    [[nodiscard]] const std::vector<Column>& each() const { return columns_; }
    [[nodiscard]] bool empty() const { return columns_.empty(); }
    /// Null if there is none of that name.
    [[nodiscard]] const Column* find(std::string_view name) const;

    /// These and then that one, unless it is among them.
    [[nodiscard]] Columns with(const std::string& name) const;
    /// If some name their channel, and no other differs by channel, a region needs only one row:
    /// that of the first channel that is named.
    [[nodiscard]] std::optional<std::size_t> channelOfOneRow() const;
    [[nodiscard]] bool needsInner() const;

    /// Only the work that reads samples.
    [[nodiscard]] Columns ofSamples() const {
        Columns some = *this;
        some.needs_ &= ~(bitOf(Need::Moments) | bitOf(Need::Contour));
        return some;
    }
    /// Asks for that work, though no column may show it.
    void require(Need need) { needs_ |= bitOf(need); }
    [[nodiscard]] bool needs(Need need) const { return (needs_ & bitOf(need)) != 0; }
    [[nodiscard]] bool needsTotals() const { return needs(Need::Sums) || needs(Need::Spread); }
    [[nodiscard]] bool needsTally() const {
        return needs(Need::Counts) || needs(Need::Quantile) || needs(Need::Values);
    }
    [[nodiscard]] bool needsOnlyTotals() const {
        return (needs_ & ~(bitOf(Need::Sums) | bitOf(Need::Spread))) == 0 && !reachesOut_;
    }
    [[nodiscard]] Detail detail() const {
        return needs(Need::Spread) ? Detail::Full : Detail::SumOnly;
    }
    [[nodiscard]] const std::vector<double>& fractions() const { return fractions_; }
    bool operator==(const Columns&) const = default;

private:
    static unsigned bitOf(Need need) { return 1U << static_cast<unsigned>(need); }
    void add(std::string name);

    std::vector<Column> columns_;
    std::vector<double> fractions_;
    unsigned needs_ = 0;
    bool reachesOut_ = false;
};

} // namespace txs::measures
