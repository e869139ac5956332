#pragma once

#include "document/document.hpp"

namespace txs::document {

/// The higher of the number that it came with and the one that it is named by, or 0.
std::uint64_t highestNumber(const Region& region);
std::uint64_t highestNumber(const ItemList& items);

/// Takes from regions that join `items` each number and id that is in use there.
void giveWay(std::vector<Region>& regions, const ItemList& items, bool namesAreClasses);

} // namespace txs::document
