#include "engine/profile/profile_table.hpp"

#include <cmath>
#include <utility>

#include "engine/picture/frame_regions.hpp"
#include "engine/profile/profile.hpp"

namespace txs::engine {

ProfileTable::ProfileTable(TableFormat format, Notices& notices)
    : writer_(format, {"file", "frame", "line", "channel", "distance", "unit", "value"}),
      notices_(notices) {}

std::string ProfileTable::rows(const Picture& frame, std::span<const Mark> lines, bool byPosition) {
    // A frame that failed may have left some rows.
    writer_.take();
    Image marked;
    const ImageView samples = frame.windows ? ImageView() : valuesOf(frame, marked);
    for (const Mark& line : lines) {
        if (!byPosition && line.position != StackPosition{}) {
            notices_.once(frame.path, "a line that is tied to one plane is sampled in every frame "
                                      "and channel; --positions keeps it to its own");
        }
        if (const std::optional<StackPosition> at =
                byPosition ? placeOnFrame(line.position, frame.info(), frame.index)
                           : StackPosition{}) {
            addLine(frame, samples, line, at->c - 1);
        }
    }
    return writer_.take();
}

void ProfileTable::addLine(const Picture& frame, ImageView samples, const Mark& line,
                           int onlyChannel) {
    const PixelSize pixel = frame.metadata().pixelSize.value_or(PixelSize{.unit = "pixel"});
    const Profile profile =
        frame.windows ? profileInWindows(frame, line, pixel) : profileAlong(samples, line, pixel);
    if (profile.stepsOff > 0) {
        notices_.once(frame.path, "a line leaves the image, and its samples there are left out");
    }
    const std::string file = writer_.encode(frame.path);
    const std::string name = writer_.encode(line.name);
    const std::string unit = writer_.encode(pixel.unit);
    for (std::size_t channel = 0; channel < profile.channels.size(); ++channel) {
        if (onlyChannel >= 0 && std::cmp_not_equal(channel, onlyChannel)) {
            continue;
        }
        for (std::size_t step = 0; step < profile.distances.size(); ++step) {
            writer_.cell(file).integer(frame.index).cell(name).integer(channel);
            writer_.number(profile.distances[step]).cell(unit);
            const double value = profile.channels[channel][step];
            std::isnan(value) ? writer_.blank() : writer_.number(value);
        }
    }
}

} // namespace txs::engine
