#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>

#include "document/document.hpp"

namespace txs::document {

/// The document, its selection and its history. Edits gather until `commit`, which makes them one
/// step of undo: that is how a whole drag becomes a single step.
class Editor {
public:
    [[nodiscard]] const Document& document() const { return present_; }
    /// Changes whenever the document may have.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }

    /// Starts afresh, with no history.
    void reset(Recipe recipe, std::vector<Region> regions);

    void commit();
    /// Drops the edits since the last commit.
    void revert();
    void undo();
    void redo();
    [[nodiscard]] bool canUndo() const { return !past_.empty(); }
    [[nodiscard]] bool canRedo() const { return !future_.empty(); }

    [[nodiscard]] const std::set<RegionId>& selection() const { return selection_; }
    [[nodiscard]] bool isSelected(RegionId id) const { return selection_.contains(id); }
    /// The selected region, if there is exactly one.
    [[nodiscard]] const Item* selected() const;
    [[nodiscard]] const std::optional<VertexRef>& selectedVertex() const { return vertex_; }
    void select(std::set<RegionId> regions);
    void selectVertex(const VertexRef& vertex);
    void toggleSelected(RegionId id);
    void selectAll();
    /// The region that many places after the selected one, round the ends.
    void selectNext(int step);

    void setRecipe(Recipe recipe);
    /// Selects the region. One without a name gets the next free number, and a colour.
    RegionId add(Region region);
    void append(std::vector<Region> regions);
    void change(RegionId id, const std::function<void(Region&)>& edit);
    void moveVertex(const VertexRef& vertex, Point to);
    /// The new vertex takes that place, and is selected.
    void insertVertex(const VertexRef& place, Point at);

    // These act on the selected vertex if there is one, and else on the selected regions.
    void nudge(Point by);
    /// A ring goes with its third last vertex, and a region with its last ring.
    void deleteSelected();

    void duplicateSelected(Point offset);

private:
    void restore(Document document);
    void changed();
    void deleteVertex(VertexRef vertex);

    Document present_;
    Document committed_;
    std::deque<Document> past_;
    std::vector<Document> future_;
    std::set<RegionId> selection_;
    std::optional<VertexRef> vertex_;
    RegionId nextId_ = 1;
    std::uint64_t revision_ = 0;
    std::uint64_t committedRevision_ = 0;
};

} // namespace txs::document
