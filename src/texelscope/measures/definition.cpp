#include "measures/definition.hpp"

#include <limits>

namespace txs::measures {

Place Place::of(const Metadata& metadata, std::size_t frame, std::size_t frames) {
    Place place{.seconds = metadata.secondsAt(frame),
                .pixel = metadata.pixelSize.value_or(PixelSize{}),
                .channels = metadata.channels,
                .calibration = metadata.calibration};
    if (metadata.depth > 0) {
        place.z = frame % metadata.depth;
        place.t = frame / metadata.depth;
    } else if (frames == 1 || place.seconds) {
        place.z = 0;
        place.t = frame;
    }
    return place;
}

double toNumber(const Cell& cell) {
    if (const auto* whole = std::get_if<__int128_t>(&cell)) {
        return static_cast<double>(*whole);
    }
    const double* number = std::get_if<double>(&cell);
    return number != nullptr ? *number : std::numeric_limits<double>::quiet_NaN();
}

} // namespace txs::measures
