#pragma once

#include "viewer/background/object_stages.hpp"
#include "viewer/panels/panels.hpp"

// The pages of the Objects panel.

namespace txs::viewer {

/// A finder, its channel and its keys. `searched` is null for one that has no picture of its own.
void editFinder(ObjectSpec& spec, const Frame& frame, const SearchedPicture* searched);

/// Where objects are sought, what has the rows, and how that grows.
void editKinship(RegionRecipe& recipe, const Frame& frame, bool hasRegions);

/// A histogram of any column with a range to drag, and the conditions as text.
struct ConditionEditor {
    std::string column = "area";

    void draw(std::vector<Condition>& conditions, const FoundObjects& found);

    std::string typedColumn_{};
    std::string typedTest_{};
    std::string mistake_{};
    bool holdsUpperEnd_ = false;

private:
    void dragRange(std::vector<Condition>& conditions, const document::Spread& spread);
    void typeCondition(std::vector<Condition>& conditions);
};

} // namespace txs::viewer
