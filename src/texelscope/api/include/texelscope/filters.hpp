#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <texelscope/views.hpp>

namespace texelscope {

/// A chain whose parameters may be data as well as text. Each `with` sets a parameter that the
/// latest step's text leaves out, and throws Error if it has none of that kind.
///
///     Filters().add("warp:width=640,height=640").with("matrix", matrix).add("normalize")
class TEXELSCOPE_API Filters {
public:
    Filters() = default;
    Filters(FilterChain steps) : steps_(std::move(steps)) {}
    Filters(std::initializer_list<std::string> steps) : steps_(steps) {}

    Filters& add(std::string step);
    Filters& with(const std::string& key, double number);
    Filters& with(const std::string& key, const std::vector<double>& list);
    /// An equal share of the numbers for each of that many frames, which count as a view's
    /// `firstFrame` does. Every frame's result must have one size and type.
    Filters& withEach(const std::string& key, std::vector<double> numbers, std::size_t frames);
    /// One frame or, likewise, one for each. It is in ordinary memory, unless
    /// `takesImageOnCard`, and stays as it is while this object or a copy is used. What is worked
    /// out from it, or sent to a GPU, is kept that long.
    Filters& withImage(const std::string& key, const View& image);

    [[nodiscard]] const FilterChain& steps() const { return steps_; }

    /// What is not in the steps' text.
    struct Data;
    [[nodiscard]] const std::vector<std::shared_ptr<const Data>>& data() const { return data_; }

private:
    FilterChain steps_;
    std::vector<std::shared_ptr<const Data>> data_;
};

enum class ParameterKind { Number, List, Word, Image };

/// Whether a Cuda reads such an image of that step where it lies, as it does for arithmetic.
TEXELSCOPE_API bool takesImageOnCard(const std::string& step, const ArrayShape& image);

/// Throws Error if there is no such filter, or it has no such parameter.
TEXELSCOPE_API ParameterKind parameterKind(const std::string& filter, const std::string& key);

/// Of the result of a chain. Throws Error for a step that is unknown or out of range.
TEXELSCOPE_API ArrayShape filteredShape(const ArrayShape& source, const Filters& chain);

/// For each frame, where the chain takes its positions.
TEXELSCOPE_API std::vector<Movement> movementsOf(const ArrayShape& source, const Filters& chain);

} // namespace texelscope
