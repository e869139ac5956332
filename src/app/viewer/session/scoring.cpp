#include "viewer/session/scoring.hpp"

#include <algorithm>
#include <array>

#include "document/paths.hpp"
#include "engine/picture/frame_regions.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {
namespace {

std::shared_ptr<io::RegionSource> trueRegionsOf(const Work& work) {
    if (work.perImage()) {
        return work.labels->files.snapshot();
    }
    io::RegionSet set{.regions = work.document().regions(), .byPosition = work.byPosition};
    // Their file says whether their names are classes.
    if (work.labels && work.labels->shown.read.front()) {
        set.from.format = work.labels->shown.read.front()->set->from.format;
    }
    return engine::fixedRegions(std::move(set));
}

} // namespace

void Scoring::follow(const Work& work, const io::RegionOptions& options) {
    const std::optional<SideB>& side = work.document().sideB;
    if (!side || side->regions.empty()) {
        const std::uint64_t edition = edition_;
        *this = {};
        edition_ = edition;
        return;
    }
    if (subject_ && work.tools.dragging()) {
        return;
    }
    const bool perImage = work.perImage();
    const auto changes = [](auto& known, const auto& now) {
        if (known == now) {
            return false;
        }
        known = now;
        return true;
    };
    const bool reopens = changes(options_, engine::spellOptions({.regions = options})) ||
                         side_.regions != side->regions;
    const std::array differences{
        reopens, changes(side_, *side), changes(byPosition_, work.byPosition),
        changes(sets_, perImage ? work.labels->files.sets() : document::LabelFiles::Sets()),
        !perImage && changes(items_, work.document().items)};
    const bool everywhere = std::ranges::count(differences, true) > 0;
    if (!changes(labelsRevision_, perImage ? work.labels->revision : 0) && !everywhere) {
        return;
    }
    edition_ += everywhere ? 1 : 0;
    subject_ = std::make_shared<const ScoreSubject>(ScoreSubject{
        {trueRegionsOf(work), side->iou, side->ignoreClasses, side->minScore},
        reopens ? std::make_shared<io::region_io::CurrentSource>(side->regions, options)
                : subject_->found});
}

void scoreAgainst(Session& session, const std::string& path) {
    if (!document::pathExists(path)) {
        throw FileError(path, "there is no such file or folder of regions; check the path");
    }
    session.work.editor.setSideB(SideB{.regions = path});
    session.work.editor.commit();
    session.showPanel("Compare");
}

void askToScore(Session& session, FileRequest::Kind kind) {
    session.dialogs.fileRequest = {
        kind,
        kind == FileRequest::Kind::OpenFolder ? "Score a folder of regions"
                                              : "Score a file of regions",
        {},
        "They become side B, and are set against the open regions, which count as true.",
        [&session](const std::string& path) { scoreAgainst(session, path); }};
}

void listWorstFirst(Session& session) {
    session.browsing.query = {.figure = std::string(scoreFigure)};
    session.browsing.showSummary = false;
    session.browsing.seeksWorst = true;
    session.showPanel("Frames");
}

} // namespace txs::viewer
