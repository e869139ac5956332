#include "viewer/session/keyframes.hpp"

#include <algorithm>

#include "document/track_edits.hpp"
#include "viewer/session/labels.hpp"

namespace txs::viewer {

bool takesKeyframes(const Work& work) {
    return work.stack && work.frame()->info().frames > 1 && !work.frame()->projection &&
           !work.perImage();
}

std::vector<std::size_t> selectedKeyframes(const Work& work) {
    std::set<std::size_t> frames;
    for (const document::RegionId id : work.editor.selection()) {
        const std::vector<std::size_t> own =
            document::keyframesOf(*work.document().find(id)->whole());
        frames.insert(own.begin(), own.end());
    }
    return {frames.begin(), frames.end()};
}

bool isOnKeyframe(const Work& work) {
    return takesKeyframes(work) &&
           std::ranges::binary_search(selectedKeyframes(work), work.frame()->index);
}

void toggleKeyframe(Work& work, Notices& notices) {
    work.tools.cancel();
    work.editor.commit();
    if (work.writesBack()) {
        notices.post(Severity::Warning, "Only a project holds keyframes, so Ctrl+S now saves one, "
                                        "and leaves " +
                                            work.labels->files.first()->path() + " alone");
    }
    dropLabels(work);
    const bool removes = isOnKeyframe(work);
    if (selectedKeyframes(work).empty()) {
        notices.post(Severity::Done,
                     "On another frame, move or reshape it to set the next keyframe");
    }
    for (const document::RegionId id : work.editor.selection()) {
        const std::shared_ptr<const Region> whole = work.document().find(id)->whole();
        work.editor.change(id, [&](Region& region) {
            region = removes ? document::withoutKeyframe(*whole, work.frame()->index)
                             : document::withKeyframe(*whole, work.frame()->index);
        });
    }
}

void stepToKeyframe(Work& work, int direction) {
    Stack& stack = *work.stack;
    const engine::Position here = stack.position();
    std::vector<std::size_t> frames = selectedKeyframes(work);
    std::erase_if(frames, [&](std::size_t frame) {
        return direction > 0 ? frame <= here.frame || frame >= stack.framesInFile()
                             : frame >= here.frame;
    });
    if (!frames.empty()) {
        stack.playing = false;
        stack.go({here.input, direction > 0 ? frames.front() : frames.back()}, direction);
    }
}

} // namespace txs::viewer
