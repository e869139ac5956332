#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/recipe.hpp"

namespace txs::document {

/// The text of the shaders that the user has agreed to run, with their includes and vertex
/// shaders. No other shader file is ever read.
/// A step that comes with its source is pinned: it keeps that, whatever becomes of its file.
class ShaderFiles {
public:
    /// Reads the file. Throws FileError.
    void trust(const std::string& path);
    /// Its file, or its source if it is pinned.
    void trust(const FilterStep& step);
    /// With the text that each of its shaders has now.
    [[nodiscard]] FilterChain pin(FilterChain chain);

    /// The files of the enabled steps that have not been agreed to.
    [[nodiscard]] std::vector<std::string> untrusted(const FilterChain& chain) const;

    /// Reads the chain's files again by name, which follows an editor that renames as well as one
    /// that writes in place. A missing or empty file is one in mid-save. True if any has changed.
    bool reload(const FilterChain& chain);

    /// The step with its source, and with only the settings that its inputs now accept.
    [[nodiscard]] FilterStep resolve(FilterStep step) const;
    /// Likewise, with the untrusted steps switched off.
    [[nodiscard]] FilterChain resolve(FilterChain chain) const;
    /// A step as it was typed, with values in place of its lists and words. Throws UsageError.
    [[nodiscard]] FilterStep settled(FilterStep step) const;

    /// While it is set, `resolve` adds its seconds to each shader's time.
    struct Clock {
        double start = 0;
        double seconds = 0;
    };
    std::optional<Clock> clock;

private:
    /// Null unless it has been agreed to.
    [[nodiscard]] const std::string* sourceOf(const FilterStep& step) const;

    /// By absolute path.
    std::map<std::string, std::string> sources_;
    std::set<std::string> pinned_;
};

} // namespace txs::document
