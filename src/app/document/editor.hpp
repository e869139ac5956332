#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "document/document.hpp"
#include "document/item_index.hpp"

namespace txs::document {

/// The document, its selection and its history. Edits gather until `commit`, which makes them one
/// step of undo: that is how a whole drag becomes a single step. Where each image has regions of
/// its own, the document holds those of one image, and the history runs through them all.
class Editor {
public:
    /// What a new region starts with.
    struct Fresh {
        /// Their file's, for when no region is there to go by.
        FillRule rule = FillRule::Center;
        /// Set where names are classes, which regions share, and which give them their colours.
        std::optional<std::string> className{};
        /// It holds on to its colour, which not every file can store.
        bool colored = true;
        /// Set where their file has another rule for boxes.
        std::optional<FillRule> boxRule{};
        /// Their file is a label image, so one that is painted is a bitmap.
        bool bitmap = false;
    } fresh;
    std::shared_ptr<ClassShades> shades = std::make_shared<ClassShades>();
    /// What --rule has made every file's.
    std::optional<FillRule> givenRule;
    /// That of most of the regions that are open, or else their file's.
    [[nodiscard]] FillRule ruleForNew(bool box) const;
    /// The regions came from a label image or from objects, so a pixel belongs to one of them.
    [[nodiscard]] bool holdsLabels() const;
    /// No region of this image has had a higher one.
    [[nodiscard]] std::uint64_t lastNumber() const;

    [[nodiscard]] const Document& document() const { return present_; }
    /// Changes whenever the document may have.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }

    /// Of the document's regions as they are now.
    [[nodiscard]] const std::shared_ptr<const ItemIndex>& index() const;
    /// Those whose boxes are within reach of the point, and perhaps a few more.
    [[nodiscard]] std::vector<Item> near(Point at, double reach) const;

    /// Starts afresh, with no history. Side B stays.
    void reset(Recipe recipe, std::vector<Region> regions, std::vector<Mark> marks = {},
               Setup setup = {});

    /// Turns to that image's regions: those that the history knows, or else `regions`.
    /// `refresh` then brings the former up to date.
    void show(const std::string& image, const SharedRegions& regions, std::vector<Mark> marks = {});
    /// Puts these on screen as no step of undo, for when their file has settled them. A region that
    /// keeps its name and origin keeps its id.
    void refresh(const SharedRegions& regions, std::vector<Mark> marks);
    /// Its key among its labels, or nothing while the regions serve every frame.
    [[nodiscard]] const std::string& image() const { return image_; }
    [[nodiscard]] bool edited() const { return sheets_.at(image_).edited; }
    /// Told of each step, undo and redo that changes an image's regions or marks.
    std::function<void(const std::string& image, const ItemList&, const std::vector<Mark>&)>
        watcher = [](auto&&...) {};

    void commit();
    /// Drops the edits since the last commit.
    void revert();
    // Both return the image whose regions they have changed, if it is not the one on screen.
    std::optional<std::string> undo() { return travel(past_, future_); }
    std::optional<std::string> redo() { return travel(future_, past_); }
    [[nodiscard]] bool canUndo() const { return !past_.empty(); }
    [[nodiscard]] bool canRedo() const { return !future_.empty(); }

    [[nodiscard]] const std::set<RegionId>& selection() const { return selection_; }
    [[nodiscard]] bool isSelected(RegionId id) const { return selection_.contains(id); }
    /// The selected region, if there is exactly one.
    [[nodiscard]] const Item* selected() const;
    /// Those that are not away, starting with the one that was selected first.
    [[nodiscard]] std::vector<Item> selectedItems() const;
    [[nodiscard]] const std::optional<VertexRef>& selectedVertex() const { return vertex_; }
    void select(std::set<RegionId> regions);
    void selectVertex(const VertexRef& vertex);
    void toggleSelected(RegionId id);
    void selectAll();
    /// The region that many places after the selected one, round the ends.
    void selectNext(int step);

    /// Marks the regions as away whose positions fail the test. Null brings them all back.
    void keepToPlane(std::function<bool(const StackPosition&)> isHere);
    /// Likewise those that keep to other frames, and puts each track where it is on this one.
    void keepToFrame(std::optional<std::size_t> frame);
    /// As it is on that frame, if it is there.
    [[nodiscard]] std::optional<Mark> placed(const Mark& mark) const;

    /// Its place among the marks. A mark and regions are never selected together.
    [[nodiscard]] const std::optional<std::size_t>& selectedMark() const { return mark_; }
    void selectMark(std::size_t index);
    void setMarks(std::vector<Mark> marks);
    /// It is selected. With no name it gets the next free number.
    void addMark(Mark mark);
    void changeMark(std::size_t index, const std::function<void(Mark&)>& edit);

    void setSetup(Setup setup);
    void setSideB(std::optional<SideB> side);
    void setRecipe(Recipe recipe);
    /// As new regions, which are selected. One with no name gets the class, or a number that no
    /// region of this image has had. So does one whose number is in use, and no id comes twice.
    void add(std::vector<Region> regions);
    /// Its identity stays, but for the id of a class that it leaves. A track is edited as it is on
    /// the frame on screen, unless `edit` puts a whole one in its place.
    void change(RegionId id, const std::function<void(Region&)>& edit);
    /// Makes it `before` with those parts, so a drag can do so again and again. With no parts it is
    /// removed, or a track leaves this frame.
    void reshape(const Item& before, std::vector<Part> parts);
    void moveVertex(const VertexRef& vertex, Point to);
    /// The new vertex takes that place, and is selected.
    void insertVertex(const VertexRef& place, Point at);

    // These act on the selected vertex if there is one, and else on the selected regions.
    void nudge(Point by);
    /// A ring goes with its third last vertex, a shape with any handle, and a region with its last
    /// ring.
    void deleteSelected();

    void duplicateSelected(Point offset);

private:
    /// One image's regions, as of the last commit.
    struct Sheet {
        ItemList items{};
        std::vector<Mark> marks{};
        /// The history needs it. Any other is dropped when it leaves the screen.
        bool edited = false;
        /// Of the regions that it has had, and that were edited or deleted.
        std::uint64_t highestNumber = 0;
    };
    /// What a step has replaced.
    struct Step {
        Recipe recipe{};
        Setup setup{};
        std::string image{};
        std::optional<Sheet> sheet{};
        std::optional<SideB> sideB{};
    };

    std::optional<std::string> travel(std::deque<Step>& from, std::deque<Step>& to);
    [[nodiscard]] Item itemOf(RegionId id, Region region) const;
    [[nodiscard]] Item itemOf(RegionId id, std::shared_ptr<const Region> region) const;
    void place(Item& item) const;
    void replace(const SharedRegions& regions);
    void changed();
    void deleteVertex(VertexRef vertex);

    Document present_;
    /// It is brought up to date when it is asked for.
    mutable std::shared_ptr<const ItemIndex> index_;
    std::string image_;
    std::map<std::string, Sheet> sheets_{{"", {}}};
    Recipe committedRecipe_;
    Setup committedSetup_;
    std::optional<SideB> committedSideB_;
    std::function<bool(const StackPosition&)> isHere_;
    std::optional<std::size_t> frame_;
    std::deque<Step> past_;
    std::deque<Step> future_;
    std::set<RegionId> selection_;
    /// The one that was selected alone before the others joined it, or 0.
    RegionId first_ = 0;
    std::optional<VertexRef> vertex_;
    std::optional<std::size_t> mark_;
    RegionId nextId_ = 1;
    std::uint64_t revision_ = 0;
    std::uint64_t committedRevision_ = 0;
};

} // namespace txs::document
