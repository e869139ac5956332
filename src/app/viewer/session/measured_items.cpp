#include "viewer/session/measured_items.hpp"

#include <set>

#include "document/crowd.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {
namespace {

constexpr std::size_t mostAlwaysMeasured = 50'000;
constexpr std::size_t mostMeasuredSelected = 100;

/// Whether the picture, or something that is said of them all, depends on each.
bool dependsOnEveryRegion(const Session& session) {
    const document::Document& document = session.work.document();
    const Recipe& recipe = document.recipe;
    return recipe.fill || recipe.limitToRegions ||
           (document.items.census().spared > 0 && !document.allSteps().empty()) ||
           !document.setup.empty() || session.look.showDisagreement ||
           (session.showsPanel("Objects") && !session.look.objectView.spreadColumn.empty()) ||
           session.work.listing.byFigure;
}

} // namespace

document::ItemList MeasuredItems::of(const Session& session) {
    const document::Editor& editor = session.work.editor;
    const document::ItemList& items = editor.document().items;
    if (!items.isCopyOf(all_)) {
        all_ = here_ = items;
        if (items.census().away > 0) {
            here_.eraseIf([](const document::Item& item) { return item.away; });
        }
    }
    if (here_.size() <= mostAlwaysMeasured || dependsOnEveryRegion(session)) {
        return here_;
    }
    const std::vector<document::RegionId>& listed = session.work.listing.rows;
    std::set<document::RegionId> ids(listed.begin(), listed.end());
    if (editor.selection().size() <= mostMeasuredSelected) {
        ids.insert(editor.selection().begin(), editor.selection().end());
    }
    // A bitmap has only its mask to be drawn by.
    for (const document::Item* item : regionsInView(editor, session.look.view).outlined) {
        if (std::ranges::any_of(item->region->parts, [](auto& part) { return !!part.bitmap; })) {
            ids.insert(item->id);
        }
    }
    document::ItemList chosen;
    for (const document::RegionId id : ids) {
        if (const document::Item* item = here_.find(id)) {
            chosen.append(*item);
        }
    }
    return chosen;
}

} // namespace txs::viewer
