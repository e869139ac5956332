#include "engine/picture/channels.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "io/strings.hpp"

namespace txs::engine {

int channelNamed(const std::string& wanted, int channels, std::span<const ChannelLabel> labels,
                 std::string_view purpose) {
    const auto isWanted = [&](const ChannelLabel& label) {
        return io::sameWord(label.name, wanted);
    };
    if (const std::optional<double> number = wanted.empty() ? 0 : parseNumber(wanted)) {
        if (*number >= 0 && *number < channels) {
            return static_cast<int>(*number);
        }
    } else if (std::count_if(labels.begin(), labels.end(), isWanted) == 1) {
        return static_cast<int>(std::find_if(labels.begin(), labels.end(), isWanted) -
                                labels.begin());
    }
    std::string names;
    for (const ChannelLabel& label : labels) {
        names += label.name.empty() ? "" : ", " + io::excerpt(label.name);
    }
    throw Error(fmt::format("it has no one channel {} {}; give {}{}", io::excerpt(wanted), purpose,
                            channels == 1 ? "0" : fmt::format("0 to {}", channels - 1),
                            names.empty() ? "" : ", or one of" + names.substr(1)));
}

} // namespace txs::engine
