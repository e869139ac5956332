#include "engine/objects/conditions.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/strings.hpp"

namespace txs::engine {

measures::Columns columnsOf(std::span<const Condition> conditions,
                            const measures::Columns& others) {
    measures::Columns columns = others;
    for (const Condition& condition : conditions) {
        columns = columns.with(condition.column);
        if (!condition.text.empty() && !columns.find(condition.column)->definition->text) {
            throw UsageError(fmt::format("--where: {} is a number, and {} is not; give one",
                                         condition.column, io::excerpt(condition.text)));
        }
    }
    return columns;
}

std::vector<std::size_t> meeting(std::span<const Condition> conditions,
                                 const measures::Findings& found, const measures::Columns& columns,
                                 std::size_t channel, int ddof) {
    std::vector<std::size_t> kept(found.regionCount);
    std::iota(kept.begin(), kept.end(), std::size_t{0});
    for (const Condition& condition : conditions) {
        const measures::Column& column = *columns.find(condition.column);
        std::erase_if(kept, [&](std::size_t region) {
            const measures::Cell cell = column.cell(found.reading(region, channel, ddof));
            const auto* name = std::get_if<std::string_view>(&cell);
            return !(name != nullptr ? condition.holdsFor(*name)
                                     : condition.holdsFor(measures::toNumber(cell)));
        });
    }
    return kept;
}

} // namespace txs::engine
