#include "viewer/panels/file_dialog.hpp"

#include <cfloat>
#include <utility>

#include "core/error.hpp"
#include "engine/natural_order.hpp"
#include "io/paths.hpp"
#include "viewer/ui/bridge.hpp"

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

} // namespace

void FileDialog::start(Session& session) {
    name_ = session.fileRequest->name;
    saving_ = session.fileRequest->kind == FileRequest::Kind::Save;
    if (folder_.empty()) {
        const std::string near = !session.project.path.empty() ? session.project.path
                                 : session.stack               ? session.stack->given().front()
                                                               : "";
        const bool ours = near.empty() || near.starts_with(document::stateFolder());
        folder_ = ours ? io::absolutePath(".") : document::folderOf(near);
    }
    enter(session, folder_);
}

void FileDialog::enter(Session& session, const std::string& folder) {
    folder_ = io::absolutePath(folder);
    problem_.clear();
    refocus_ = true;
    listing_ = std::make_shared<Listing>();
    session.tasks.start({}, [into = listing_, path = folder_](Task&) -> Task::Finish {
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
    ui::visibleRows(listing_->entries.size(), [&](std::size_t row) {
        const document::FolderEntry& entry = listing_->entries[row];
        if (ui::listRow(entry.name == name_)) {
            name_ = entry.folder && saving_ ? name_ : entry.name;
        }
        if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(0)) {
            opened = entry.name;
        }
        const float side = ImGui::GetTextLineHeight();
        ui::drawIcon(*ImGui::GetWindowDrawList(), entry.folder ? ui::Icon::Folder : ui::Icon::File,
                     ImGui::GetCursorScreenPos() + ImVec2(side, side) * 0.5F, px(14),
                     entry.folder ? ui::color::accent : ui::color::dim);
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() + side + px(6));
        ui::text(entry.name);
    });
    return opened;
}

void FileDialog::accept(Session& session, const std::string& name, bool takeFolder) {
    const bool fromHome = name == "~" || name.starts_with("~/");
    std::string path = io::absolutePath(fromHome ? document::homeFolder() + name.substr(1)
                                                 : document::joinPath(folder_, name));
    const bool folder = document::isFolder(path);
    if (folder && !takeFolder) {
        name_ = saving_ && name != name_ ? name_ : session.fileRequest->name;
        enter(session, path);
        return;
    }
    if (saving_ && io::extensionOf(path).empty()) {
        path += io::extensionOf(session.fileRequest->name);
    }
    const std::string needed = saving_ ? document::folderOf(path) : path;
    if (!document::pathExists(needed)) {
        problem_ = needed + " does not exist.";
        refocus_ = true;
        return;
    }
    folder_ = document::folderOf(path);
    session.deferred.emplace_back(
        [chosen = std::move(session.fileRequest->chosen), path] { chosen(path); });
    session.fileRequest.reset();
}

void FileDialog::draw(Session& session) {
    const bool wanted = session.fileRequest.has_value();
    if (std::exchange(open_, wanted) != wanted && wanted) {
        start(session);
    }
    if (!beginDialog("file", wanted, px(640))) {
        return;
    }
    const FileRequest::Kind kind = session.fileRequest->kind;
    ui::text(session.fileRequest->title, ui::color::text, ui::Font::Strong);
    if (ui::iconButton("up", ui::Icon::Up)) {
        enter(session, document::folderOf(folder_));
    }
    ui::tooltip("The folder above");
    ImGui::SameLine();
    if (ImGui::Button("Home")) {
        enter(session, document::homeFolder());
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
    ui::paragraph(problem_.empty() ? session.fileRequest->hint : problem_,
                  problem_.empty() ? ui::color::dim : ui::color::error, ui::Font::Small);
    const bool confirmed =
        ui::primaryButton(saving_ ? "Save" : "Open", px(96)) || ui::keyPressed(GLFW_KEY_ENTER);
    ImGui::SameLine();
    if (ImGui::Button("Cancel") || ui::keyPressed(GLFW_KEY_ESCAPE)) {
        session.fileRequest.reset();
    } else if (opened) {
        accept(session, *opened, false);
    } else if (confirmed) {
        accept(session, std::string(name_), kind == FileRequest::Kind::OpenFolder);
    }
    if (!session.fileRequest) {
        open_ = false;
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

} // namespace txs::viewer
