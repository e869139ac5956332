#include "device/trip.hpp"

namespace txs::device {

Frame apply(Device& device, Frame frame, const Masks& masks, const RecipePlan& recipe,
            Frame filtered) {
    if (!recipe.steps.empty()) {
        if (!filtered) {
            filtered = device.filter(frame, recipe.steps, recipe.stage);
        }
        frame = recipe.limitToRegions ? device.replaceInside(std::move(frame), filtered, masks)
                                      : std::move(filtered);
    }
    if (recipe.fill) {
        frame = device.fill(std::move(frame), masks, *recipe.fill);
    }
    return frame;
}

Frame transfer(Device& from, const Frame& frame, Device& to) {
    if (&from == &to) {
        return frame;
    }
    const auto kept = std::make_shared<std::pair<Frame, Image>>(frame, Image());
    return to.import(from.pixels(frame, kept->second), kept);
}

} // namespace txs::device
