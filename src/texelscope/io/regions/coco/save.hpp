#pragma once

#include <string>
#include <vector>

#include "io/regions/text_patch.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {

/// The changes that give each revised image its new annotations in the file as it is now. New ones
/// get ids above `highestId`, which is raised past every id that is seen or given.
TextPatch patchCoco(const std::string& path, const std::vector<Revision>& revisions,
                    std::uint64_t& highestId, Writing& writing);

} // namespace txs::io::region_io
