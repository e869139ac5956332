#include "viewer/session/projecting.hpp"

#include <array>

#include <fmt/core.h>

#include "document/axes.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/opening.hpp"

namespace txs::viewer {
namespace {

/// The frame of the new view that is at the same place on whichever axis is left.
std::size_t matchingFrame(const Frame& shown, const std::optional<engine::ProjectionSpec>& spec) {
    const io::ImageInfo& info = shown.info();
    const std::optional<document::Axes> axes = document::Axes::of(info, shown.position.frame);
    if (!axes || !info.series.empty() || (spec && !spec->along)) {
        return 0;
    }
    if (spec) {
        return spec->along == engine::StackAxis::Z ? axes->t : axes->z;
    }
    // Along Z, the middle slice says more than the first.
    const bool alongZ = shown.projection && shown.projection->along == engine::StackAxis::Z;
    return alongZ ? axes->t * shown.projectedFrames + shown.projectedFrames / 2 : axes->z;
}

} // namespace

std::string projectionName(const engine::ProjectionSpec& spec) {
    // In the order of ProjectionKind.
    constexpr std::array kinds{"mean", "maximum", "minimum", "deviation", "sum"};
    return fmt::format("{} projection{}", kinds.at(static_cast<std::size_t>(spec.kind)),
                       !spec.along                          ? ""
                       : spec.along == engine::StackAxis::Z ? " along Z"
                                                            : " along T");
}

void showProjection(Session& session, const std::optional<engine::ProjectionSpec>& spec) {
    const Stack& stack = *session.work.stack;
    const engine::Position position{stack.stored().position.input,
                                    matchingFrame(stack.stored(), spec)};
    cancel(session.work.opening);
    session.work.opening = session.tasks.start(
        spec ? "Making the " + projectionName(*spec) : "Reading the frames",
        [&session, spec, position, given = stack.given(), list = stack.inputs(),
         options = session.options.read](Task&) -> Task::Finish {
            // A list of its own tells whatever has gone through the frames that they are others.
            const auto inputs = std::make_shared<const engine::InputList>(*list);
            auto next = std::make_shared<Stack>(given, inputs, options,
                                                FrameReader(inputs, options, spec).read(position));
            return [&session, next] {
                const document::View view = session.look.view;
                const document::Display display = session.look.display;
                setStack(session, next);
                followLabels(session.work, session.notices);
                session.look.view = view;
                session.look.display = display;
            };
        });
}

void toggleProjection(Session& session, engine::StackAxis axis) {
    const Frame& frame = session.work.stack->stored();
    if (frame.projection && frame.projection->along.value_or(axis) == axis) {
        showProjection(session, std::nullopt);
        return;
    }
    showProjection(session, engine::ProjectionSpec{
                                axis == engine::StackAxis::Z ? engine::ProjectionKind::Maximum
                                                             : engine::ProjectionKind::Mean,
                                frame.metadata().depth > 0 ? std::optional(axis) : std::nullopt});
}

} // namespace txs::viewer
