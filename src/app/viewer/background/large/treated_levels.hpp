#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/tiles/tiled_recipe.hpp"
#include "viewer/background/frame.hpp"
#include "viewer/background/large/pyramid.hpp"
#include "viewer/background/large/sharpened.hpp"

namespace txs::viewer {

/// A recipe, with the regions that it fills, keeps to or spares.
struct Treatment {
    Recipe recipe{};
    std::vector<std::shared_ptr<const Region>> zones{};
    bool byPosition = false;

    /// Whether it leaves every pixel as it is.
    [[nodiscard]] bool idle() const;
    bool operator==(const Treatment&) const = default;
};

/// One level, taken through a treatment a part at a time.
class TreatedLevel {
public:
    /// `plan` is the recipe's at full resolution. The treatment and the device outlive it.
    TreatedLevel(Level level, const Treatment& treatment, const RecipePlan& plan,
                 device::Device& device);

    [[nodiscard]] const Level& source() const { return level_; }
    [[nodiscard]] bool isExact() const { return level_.scale == 1; }
    /// Of the result, against that of full resolution.
    [[nodiscard]] double scale() const { return scale_; }
    [[nodiscard]] Size size() const { return ground_.frame; }
    /// The steps that cannot be shown on this level.
    [[nodiscard]] const std::vector<std::string>& leftOut() const { return leftOut_; }
    /// The pixels that are read for an area of the result, or made if those are more.
    [[nodiscard]] std::int64_t costOf(const Rect& area) const;

    /// It comes before the calls below, and may read the whole level for a step that needs its
    /// figures. False, having read nothing, if the level would have to be held whole and is large.
    bool start();
    /// Whether a part costs less than the whole.
    [[nodiscard]] bool inParts() const { return inParts_; }
    [[nodiscard]] const engine::TiledRecipe& recipe() const { return *tiled_; }
    /// Threads may call it at the same time, if the device allows that.
    [[nodiscard]] Patch run(const Rect& area) const;

private:
    Level level_;
    const Treatment& treatment_;
    device::Device& device_;
    Recipe recipe_;
    double scale_ = 1;
    std::vector<std::string> leftOut_;
    engine::Ground ground_;
    bool inParts_ = true;
    std::vector<Region> zones_;
    /// On the ground.
    std::vector<Rect> zoneBounds_;
    std::unique_ptr<engine::TiledRecipe> tiled_;
};

/// A large frame's levels under one treatment. One thread uses it.
class TreatedLevels {
public:
    /// The recipe's images have been read. Throws Error if it does not suit the frame. `before` is
    /// as for `watched`.
    TreatedLevels(std::shared_ptr<const Frame> frame, Treatment treatment, device::Device& device,
                  std::function<void(const Rect&)> before);

    [[nodiscard]] const std::shared_ptr<const Frame>& frame() const { return frame_; }
    [[nodiscard]] const Treatment& treatment() const { return treatment_; }
    [[nodiscard]] device::Device& device() const { return device_; }
    /// At full resolution.
    [[nodiscard]] const RecipePlan& plan() const { return plan_; }
    [[nodiscard]] engine::Ground ground() const { return {*frame_, plan_}; }

    /// Takes in the levels that have been made. True if anything has changed.
    bool follow();
    /// From full resolution down.
    [[nodiscard]] const std::vector<std::unique_ptr<TreatedLevel>>& each() const { return levels_; }
    /// The finest on which an area of the ground is no more than so many pixels, or else the
    /// coarsest. It has started. Throws Error if none can.
    TreatedLevel& finestWithin(const Rect& area, std::int64_t pixels);
    /// Likewise. Throws Error if it cannot start.
    TreatedLevel& exact();
    /// The error for a recipe that no level can start.
    [[noreturn]] static void refuse();

private:
    std::shared_ptr<const Frame> frame_;
    Treatment treatment_;
    device::Device& device_;
    std::function<void(const Rect&)> before_;
    RecipePlan plan_;
    std::optional<std::uint64_t> revision_;
    std::vector<std::unique_ptr<TreatedLevel>> levels_;
};

} // namespace txs::viewer
