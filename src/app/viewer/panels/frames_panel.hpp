#pragma once

#include "viewer/panels/panels.hpp"

namespace txs::viewer {

/// The files of a folder, or the frames of one stack, as a list that can be filtered.
class FramesPanel {
public:
    void draw(Session& session);

private:
    void drawList(Stack& stack);

    std::weak_ptr<const engine::InputList> listed_;
    std::string filter_;
    /// The rows that match, while there is a filter.
    std::vector<std::size_t> matches_;
    std::optional<std::size_t> revealed_;
};

} // namespace txs::viewer
