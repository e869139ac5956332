#pragma once

#include <memory>

#include <texelscope/files.hpp>

#include "../convert.hpp"
#include "engine/inputs/inputs.hpp"
#include "engine/job/options.hpp"
#include "io/regions/region_file.hpp"

// As convert.hpp, for what concerns files.

namespace txs::api {

/// The error is being handled.
[[noreturn]] void rethrowInOurWords(const Error& error);

/// As translatingErrors, with any option in the library's words.
template <typename Body> decltype(auto) callingFiles(Body&& body) {
    return translatingErrors([&]() -> decltype(auto) {
        try {
            return body();
        } catch (const Error& error) {
            rethrowInOurWords(error);
        }
    });
}

/// Each adds to the options that it is given.
engine::JobOptions with(engine::JobOptions options, const texelscope::NamedOptions& named,
                        texelscope::OptionScope scope);
engine::JobOptions with(engine::JobOptions options, const texelscope::ReadOptions& given);
engine::JobOptions with(engine::JobOptions options, const texelscope::RegionOptions& regions,
                        const std::string& path);
/// It hands each line on in the library's words. `notice` may be empty.
texelscope::Notify inOurWords(const texelscope::Notify& notice);

io::ReadOptions toEngine(const texelscope::ReadOptions& options);
std::shared_ptr<engine::InputList> listAll(const texelscope::Inputs& inputs);
/// Leaves in `list` only the shard that is asked for, with one entry for a set of channel files,
/// and tells `read` of the others.
void keepShard(const texelscope::Inputs& inputs, const std::shared_ptr<engine::InputList>& list,
               io::ReadOptions& read);
/// Regions with no name get their number from 1, and those with no image id the set's.
io::RegionSet toStored(const texelscope::RegionSet& set);

} // namespace txs::api
