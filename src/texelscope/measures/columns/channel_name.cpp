#include <array>

#include "measures/definition.hpp"

namespace txs::measures {

Definition channelNameColumn() {
    return {.name = "channel_name",
            .help = "The channel's name in its file, or else R, G, B, A or Grey in a picture",
            .need = Need::Channel,
            .text = true,
            .cell = [](const Reading& of) -> Cell {
                const std::vector<ChannelLabel>& labels = of.place->channels;
                const ImageFormat& format = *of.format;
                if (std::ssize(labels) == format.channels && !labels[of.channel].name.empty()) {
                    return labels[of.channel].name;
                }
                if (format.dataChannels) {
                    return {};
                }
                constexpr std::array<std::string_view, 4> colors{"R", "G", "B", "A"};
                return format.channels > 2 ? colors.at(of.channel) : of.channel == 0 ? "Grey" : "A";
            }};
}

} // namespace txs::measures
