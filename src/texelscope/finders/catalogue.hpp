#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/object_spec.hpp"
#include "finders/definition.hpp"

namespace txs::finders {

/// Every finder. Its parameters are its own and then the shared keys, of which one that is a whole
/// number from 0 to 1 is a switch.
std::span<const Definition> catalogue();
/// Those that every finder takes.
std::span<const filters::Parameter> sharedKeys();

/// Throws UsageError, listing the names.
const Definition& find(std::string_view name);

/// Throws UsageError for an unknown finder or key, or a value that is wrong or lacking.
void validate(const ObjectSpec& spec);
/// From `METHOD[:key=value,...]`, validated.
ObjectSpec parse(std::string_view text);
/// The text that `parse` reads back, less the settings that equal their defaults.
std::string canonical(const ObjectSpec& spec);

/// The spec with another finder. It keeps the settings that mean the same there.
ObjectSpec withFinder(const ObjectSpec& spec, const Definition& finder);

} // namespace txs::finders
