#pragma once

#include <string>
#include <vector>

#include "core/recipe.hpp"
#include "filters/definition.hpp"
#include "finders/plane.hpp"

namespace txs::finders {

class Settings;

/// One way to find objects. The text, the help, the checks and the viewer's controls follow from
/// it. It sets `level` or `objects`, and `findObjects` applies the keys that all share.
struct Definition {
    std::string name{};
    std::string summary{};
    /// Its own. The catalogue adds the shared keys, but for one whose name it has taken.
    std::vector<filters::Parameter> parameters{};
    /// Usual settings, where the defaults would not do.
    std::string example{};
    /// Its `sigma` is no blur beforehand.
    bool ownSigma = false;
    /// One level for the whole plane. The objects are the 8-connected sets above it.
    double (*level)(Plane& plane, const Settings& settings) = nullptr;
    /// With `level`: what is set against it, if not the samples themselves.
    Plane (*compared)(const Plane& plane, const Settings& settings) = nullptr;
    /// Objects that share no pixel, in any order.
    std::vector<SpanMask> (*objects)(Plane& plane, const Settings& settings) = nullptr;
};

/// A finder's settings, with its defaults for those that are left out. The step outlives it.
class Settings {
public:
    /// Throws UsageError if the step does not suit its finder.
    explicit Settings(const FilterStep& step);

    [[nodiscard]] const Definition& definition() const { return definition_; }
    [[nodiscard]] bool has(const std::string& key) const { return step_.sets(key); }
    [[nodiscard]] double number(const std::string& key) const;
    [[nodiscard]] bool flag(const std::string& key) const { return number(key) != 0; }
    /// The sigma of the blur beforehand, or 0.
    [[nodiscard]] double blur() const { return definition_.ownSigma ? 0 : number("sigma"); }

private:
    const Definition& definition_;
    const FilterStep& step_;
};

} // namespace txs::finders
