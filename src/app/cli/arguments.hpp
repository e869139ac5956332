#pragma once

#include "core/geometry.hpp"
#include "engine/job/option_texts.hpp"

namespace txs::cli {

/// What was typed after the command's name.
struct Arguments : engine::OptionTexts {
    std::vector<std::string> operands{};

    [[nodiscard]] std::string required(std::string_view option) const;
    /// From "WxH".
    [[nodiscard]] std::optional<Size> size(std::string_view option) const;
};

using engine::parseWhole;
using engine::partsBetween;

} // namespace txs::cli
