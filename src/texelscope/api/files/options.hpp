#pragma once

#include <memory>

#include <texelscope/files.hpp>

#include "../convert.hpp"
#include "engine/inputs/inputs.hpp"
#include "io/regions/region_file.hpp"

// As convert.hpp, for what concerns files.

namespace txs::api {

io::ReadOptions toEngine(const texelscope::ReadOptions& options);
std::shared_ptr<engine::InputList> listAll(const texelscope::Inputs& inputs);
/// Leaves in `list` only the shard that is asked for, and tells `read` of the others.
void keepShard(const texelscope::Inputs& inputs, const std::shared_ptr<engine::InputList>& list,
               io::ReadOptions& read);
std::unique_ptr<io::RegionSource> openRegionFile(const std::string& path,
                                                 const texelscope::RegionOptions& options);
/// Regions with no name get their number from 1.
io::RegionSet toStored(const texelscope::RegionSet& set);

} // namespace txs::api
