#pragma once

#include <vector>

#include "core/tiling.hpp"
#include "device/device.hpp"
#include "engine/picture/picture.hpp"

namespace txs::engine {

/// Makes any part of any result of a chain, for a picture that has `windows`.
///
/// The chain is planned once, for whole frames. It falls into legs, of steps that leave pixels in
/// their places. A leg runs on one window, which has the margin that it reaches over. A step that
/// moves pixels lies between two legs, and asks the earlier for what it needs, in several pieces if
/// that is much. Threads may share it.
class TiledChain {
public:
    /// As a user's shader does.
    static bool needsOnePiece(const FilterPlan& step);

    /// It reads the input of each step that needs figures of all of that. The picture and the
    /// device outlive it.
    TiledChain(const Picture& frame, RecipePlan plan, device::Device& device);

    [[nodiscard]] const RecipePlan& plan() const { return plan_; }
    [[nodiscard]] StepInput last() const;

    /// The blocks, the margin and the limit of a result's windows. It has no `read`.
    [[nodiscard]] Windows layoutOf(const StepInput& result) const;
    /// Of the last result. See Tiling::suiting.
    [[nodiscard]] Tiling tiling(Size unit) const;
    /// What its leg runs on, so that the area is right. With no margin, it is whole `blocks`.
    [[nodiscard]] Rect windowFor(const StepInput& result, const Rect& area,
                                 Size blocks = {1, 1}) const;
    /// Its leg, as a chain whose input is that window of the leg's first input.
    [[nodiscard]] std::vector<FilterPlan> stepsOn(const StepInput& result,
                                                  const Rect& window) const;

    struct Part {
        device::Frame frame;
        MissingSamples missing;
        /// Where it lies. Only the area that was asked for is right.
        Rect window;
    };
    /// It is valid while `buffer` is.
    [[nodiscard]] Part make(const StepInput& result, const Rect& area, Image& buffer) const;
    /// As Windows::read gives it.
    MissingSamples copyOut(const Part& part, const Rect& area, Image& into) const;

private:
    struct Leg {
        /// The results of its steps, in rising order.
        std::vector<std::size_t> results{};
        /// The picture, an image or the result of a move.
        StepInput first{};
        int margin = 0;
        int period = 1;
        bool inOnePiece = false;
    };

    [[nodiscard]] const FilterPlan& stepOf(std::size_t result) const {
        return plan_.steps[result - 1];
    }
    [[nodiscard]] Leg legTo(const StepInput& result) const;
    [[nodiscard]] Picture surveyed(const StepInput& result) const;

    // Of what a leg reads, with no margin.
    [[nodiscard]] Part fetch(const StepInput& input, const Rect& area, Image& buffer) const;
    [[nodiscard]] std::shared_ptr<const StepImage> fetchImage(const StepInput& input,
                                                              const Rect& area) const;
    [[nodiscard]] Picture readPicture(const Rect& area, Image& buffer) const;

    // Of a step that moves pixels.
    void cut(const FilterPlan& step, const Rect& area, std::vector<Rect>& pieces) const;
    [[nodiscard]] Part movePiece(const FilterPlan& step, const Rect& area, Image& buffer) const;
    [[nodiscard]] Part move(const FilterPlan& step, const Rect& area, Image& buffer) const;

    const Picture& frame_;
    RecipePlan plan_;
    device::Device& device_;
    bool onHost_;
    /// Until then, parts are made for surveys.
    bool fitted_ = false;
};

} // namespace txs::engine
