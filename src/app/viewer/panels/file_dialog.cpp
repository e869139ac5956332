#include <cfloat>
#include <utility>

#include "core/error.hpp"
#include "document/paths.hpp"
#include "engine/inputs/natural_order.hpp"
#include "io/paths.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/bridge.hpp"
#include "viewer/ui/long_list.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// Folders first, each kind in natural order.
std::vector<document::FolderEntry> sortedEntries(const std::string& folder) {
    std::vector<document::FolderEntry> entries = document::listFolder(folder);
    std::vector<std::string_view> names;
    names.reserve(entries.size());
    for (const document::FolderEntry& entry : entries) {
        names.push_back(entry.name);
    }
    std::vector<document::FolderEntry> sorted;
    for (const std::uint32_t index : engine::naturalOrder(names)) {
        sorted.push_back(std::move(entries[index]));
    }
    std::stable_partition(sorted.begin(), sorted.end(), [](auto& entry) { return entry.folder; });
    return sorted;
}

struct FileDialog {
    Dialogs& dialogs;
    const Work& work;
    Tasks& tasks;
    Actions& actions;

    void draw();
    struct Listing {
        std::vector<document::FolderEntry> entries{};
        std::string error{};
    };

    void start();
    void enter(const std::string& folder);
    /// What was double-clicked, if anything.
    std::optional<std::string> drawEntries();
    void accept(const std::string& name, bool takeFolder);

    bool open_ = false;
    bool saving_ = false;
    bool refocus_ = false;
    std::string folder_{};
    std::string name_{};
    std::string problem_{};
    /// Filled by a task, since a folder may hold a million files.
    std::shared_ptr<Listing> listing_{};
    ui::LongList rows_{};
};

void FileDialog::start() {
    name_ = dialogs.fileRequest->name;
    saving_ = dialogs.fileRequest->kind == FileRequest::Kind::Save;
    if (folder_.empty()) {
        const std::string& near = !work.project.path.empty() || !work.stack
                                      ? work.project.path
                                      : work.stack->given().front();
        const bool ours = near.empty() || near.starts_with(document::stateFolder());
        folder_ = ours ? io::absolutePath(".") : document::folderOf(near);
    }
    enter(folder_);
}

void FileDialog::enter(const std::string& folder) {
    folder_ = io::absolutePath(folder);
    problem_.clear();
    refocus_ = true;
    listing_ = std::make_shared<Listing>();
    tasks.start({}, [into = listing_, path = folder_](Task&) -> Task::Finish {
        auto listed = std::make_shared<Listing>();
        try {
            listed->entries = sortedEntries(path);
        } catch (const Error& error) {
            listed->error = error.what();
        }
        return [into, listed] { *into = std::move(*listed); };
    });
}

std::optional<std::string> FileDialog::drawEntries() {
    std::optional<std::string> opened;
    if (!listing_->error.empty()) {
        ui::paragraph(listing_->error, ui::color::error);
    }
    rows_.draw(listing_->entries.size(), ImGui::GetTextLineHeightWithSpacing(),
               [&](std::size_t row) {
                   const document::FolderEntry& entry = listing_->entries[row];
                   if (ui::listRow(entry.name == name_)) {
                       name_ = entry.folder && saving_ ? name_ : entry.name;
                   }
                   if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(0)) {
                       opened = entry.name;
                   }
                   const float side = ImGui::GetTextLineHeight();
                   ui::drawIcon(*ImGui::GetWindowDrawList(),
                                entry.folder ? ui::Icon::Folder : ui::Icon::File,
                                ImGui::GetCursorScreenPos() + ImVec2(side, side) * 0.5F, px(14),
                                entry.folder ? ui::color::accent : ui::color::dim);
                   ImGui::SetCursorPosX(ImGui::GetCursorPosX() + side + px(6));
                   ui::text(entry.name);
               });
    return opened;
}

void FileDialog::accept(const std::string& name, bool takeFolder) {
    const bool fromHome = name == "~" || name.starts_with("~/");
    std::string path = io::absolutePath(fromHome ? document::homeFolder() + name.substr(1)
                                                 : document::joinPath(folder_, name));
    const bool folder = document::isFolder(path);
    if (folder && !takeFolder) {
        name_ = saving_ && name != name_ ? name_ : dialogs.fileRequest->name;
        enter(path);
        return;
    }
    if (saving_ && io::extensionOf(path).empty()) {
        path += io::extensionOf(dialogs.fileRequest->name);
    }
    const std::string needed = saving_ ? document::folderOf(path) : path;
    if (!document::pathExists(needed)) {
        problem_ = needed + " does not exist.";
        refocus_ = true;
        return;
    }
    folder_ = document::folderOf(path);
    actions.request([chosen = std::move(dialogs.fileRequest->chosen), path] { chosen(path); });
    dialogs.fileRequest.reset();
}

void FileDialog::draw() {
    const bool wanted = dialogs.fileRequest.has_value();
    if (std::exchange(open_, wanted) != wanted && wanted) {
        start();
    }
    if (!beginDialog("file", wanted, px(640))) {
        return;
    }
    const FileRequest::Kind kind = dialogs.fileRequest->kind;
    ui::text(dialogs.fileRequest->title, ui::color::text, ui::Font::Strong);
    if (ui::iconButton("up", ui::Icon::Up)) {
        enter(document::folderOf(folder_));
    }
    ui::tooltip("The folder above");
    ImGui::SameLine();
    if (ImGui::Button("Home")) {
        enter(document::homeFolder());
    }
    ImGui::SameLine();
    ui::text(folder_, ui::color::dim);

    ImGui::PushStyleColor(ImGuiCol_ChildBg, ui::color::well);
    ImGui::PushStyleColor(ImGuiCol_Border, ui::color::well);
    ImGui::PushID(folder_.c_str());
    ImGui::BeginChild("entries", {0, std::min(px(300), ImGui::GetIO().DisplaySize.y - px(220))},
                      true);
    const std::optional<std::string> opened = drawEntries();
    ImGui::EndChild();
    ImGui::PopID();
    ImGui::PopStyleColor(2);

    if (std::exchange(refocus_, false)) {
        ui::Bridge::focusNextItem();
    }
    ImGui::SetNextItemWidth(-FLT_MIN);
    ui::textField("##name", name_, "A name, or a whole path", ImGuiInputTextFlags_AutoSelectAll);
    ui::paragraph(problem_.empty() ? dialogs.fileRequest->hint : problem_,
                  problem_.empty() ? ui::color::dim : ui::color::error, ui::Font::Small);
    const bool confirmed =
        ui::primaryButton(saving_ ? "Save" : "Open", px(96)) || ui::keyPressed(GLFW_KEY_ENTER);
    ImGui::SameLine();
    if (ImGui::Button("Cancel") || ui::keyPressed(GLFW_KEY_ESCAPE)) {
        dialogs.fileRequest.reset();
    } else if (opened) {
        accept(*opened, false);
    } else if (confirmed) {
        accept(std::string(name_), kind == FileRequest::Kind::OpenFolder);
    }
    if (!dialogs.fileRequest) {
        open_ = false;
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

} // namespace

Panel fileDialog(Dialogs& dialogs, const Work& work, Tasks& tasks, Actions& actions) {
    return panelOf(FileDialog{dialogs, work, tasks, actions});
}

} // namespace txs::viewer
