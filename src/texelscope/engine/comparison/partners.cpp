#include "engine/comparison/partners.hpp"

#include <string>
#include <unordered_map>

#include "io/archive/archive_reader.hpp"
#include "io/paths.hpp"

namespace txs::engine {
namespace {

using EntriesByName = std::unordered_map<std::string, std::vector<std::size_t>>;

EntriesByName unpairedByName(const InputList& inputs, const std::vector<bool>& paired,
                             bool withExtension) {
    EntriesByName entries;
    for (std::size_t entry = 0; entry < inputs.size(); ++entry) {
        if (!paired[entry] && inputs.problem(entry).empty()) {
            std::string name = inputs.relativePath(entry);
            name.resize(name.size() - (withExtension ? 0 : io::extensionOf(name).size()));
            entries[name].push_back(entry);
        }
    }
    return entries;
}

} // namespace

bool isSet(const InputList& inputs) {
    if (inputs.expanded() || inputs.size() != 1) {
        return true;
    }
    // An archive with one member.
    const std::string path = inputs.path(0);
    const std::string holder = path.substr(0, path.size() - inputs.relativePath(0).size());
    return !holder.empty() && io::hasArchiveExtension(holder.substr(0, holder.size() - 1));
}

std::vector<std::optional<std::size_t>> findPartners(const InputList& a, const InputList& b) {
    std::vector<std::optional<std::size_t>> partners(a.size());
    if (!isSet(b)) {
        partners.assign(a.size(), 0);
        return partners;
    }
    std::vector<bool> pairedA(a.size());
    std::vector<bool> pairedB(b.size());
    for (const bool withExtension : {true, false}) {
        const EntriesByName inB = unpairedByName(b, pairedB, withExtension);
        for (const auto& [name, entries] : unpairedByName(a, pairedA, withExtension)) {
            const auto found = inB.find(name);
            if (found != inB.end() && entries.size() == 1 && found->second.size() == 1) {
                partners[entries[0]] = found->second[0];
                pairedA[entries[0]] = true;
                pairedB[found->second[0]] = true;
            }
        }
    }
    return partners;
}

} // namespace txs::engine
