#include "document/paths.hpp"
#include "engine/job/options.hpp"
#include "io/strings.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/session/recovery.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// Cards that pile up from the bottom of the canvas.
class Pile {
public:
    explicit Pile(const Rect& canvas)
        : at_(bottomRight(canvas) - ImVec2(static_cast<float>(canvas.width) / 2, px(12))),
          widest_(widestOn(static_cast<float>(canvas.width))) {}

    /// One without buttons lets clicks through to the picture.
    void add(std::string_view text, ImU32 color, const std::function<void()>& buttons = {}) {
        ImGui::SetNextWindowPos(at_, ImGuiCond_Always, {0.5F, 1});
        ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(14), px(8)});
        ImGui::Begin(fmt::format("message {}", count_++).c_str(), nullptr,
                     ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                         ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoFocusOnAppearing |
                         (buttons ? 0 : ImGuiWindowFlags_NoInputs));
        ImGui::PopStyleVar();
        ImGui::PushTextWrapPos(widest_);
        ui::text(text, color);
        ImGui::PopTextWrapPos();
        if (buttons) {
            buttons();
        }
        at_.y -= ImGui::GetWindowHeight() + px(6);
        ImGui::End();
    }

private:
    /// Where it can, it leaves the corners to the scale bar and the colour bar.
    static float widestOn(float canvas) {
        return std::min(std::clamp(canvas - px(440), px(400), px(640)), canvas - px(56));
    }

    ImVec2 at_;
    float widest_;
    int count_ = 0;
};

void addRecoveryOffer(Recovery& recovery, Actions& actions, Pile& pile) {
    const document::UnsavedWork& offer = *recovery.offer();
    const Project& work = offer.project;
    pile.add(fmt::format("Unsaved work{} was left by a crash: {}, {}.",
                         work.image.empty() ? "" : " on " + document::fileName(work.image),
                         offer.labels.empty()
                             ? io::counted(work.regions.size(), "region")
                             : "the labels of " + io::counted(offer.changedImages, "image"),
                         io::counted(work.recipe.chain.size(), "filter")),
             ui::color::warning, [&] {
                 commandButton(actions, "Restore unsaved work", "Restore it (Ctrl+R)", 0, true);
                 ImGui::SameLine();
                 if (ImGui::Button("Discard it")) {
                     actions.request([&] { recovery.declineOffer(); });
                 }
             });
}

void addDeviceOffer(const Evaluation& live, Actions& actions, Pile& pile) {
    const WorkDevice& faster = *live.offer();
    pile.add(fmt::format("{} on this software GL driver. The {} device is usually much faster.",
                         live.slowWork, faster.name()),
             ui::color::text, [&] {
                 if (ui::primaryButton(fmt::format("Use {} (Shift+G)", faster.name()).c_str())) {
                     actions.requestDevice(faster);
                 }
                 ImGui::SameLine();
                 if (ImGui::Button(("Keep " + live.device.name()).c_str())) {
                     actions.requestDevice(live.device);
                 }
             });
}

void addPassMessages(const PassFindings& passes, Pile& pile) {
    std::string faults;
    const std::size_t count = passes.faults ? passes.faults->size() : 0;
    for (std::size_t i = 0; i < count; ++i) {
        // On a pass's picture, all of its own. Otherwise the first, which may cause the rest.
        const engine::Fault& fault = passes.faults->at(i);
        faults += (passes.picture ? fault.pass == passes.picture->name : i == 0)
                      ? fault.describe() + ".\n"
                      : "";
    }
    if (passes.picture) {
        pile.add(fmt::format("{}This is the picture of {}. F7 shows the next, and Esc the result.",
                             faults, passes.picture->name),
                 faults.empty() ? ui::color::dim : ui::color::warning);
    } else if (count > 0) {
        pile.add(faults + (count == 1 ? "F8 goes there."
                                      : fmt::format("F8 goes to each of {} faults.", count)),
                 ui::color::warning);
    }
}

std::string describeDisagreement(const Results& results) {
    std::uint64_t pixels = 0;
    double largest = 0;
    for (const RegionResult& region : results.regions) {
        if (region.disagreement && region.statistics) {
            pixels += region.disagreement->count;
            for (const Statistics& other : region.disagreement->byRule) {
                for (std::size_t channel = 0; channel < other.size(); ++channel) {
                    largest = std::max(largest, std::abs(region.statistics->at(channel).mean() -
                                                         other[channel].mean()));
                }
            }
        }
    }
    if (pixels == 0) {
        return "The fill rules agree on every pixel.";
    }
    return fmt::format("The fill rules differ on {}, marked red. A mean moves by up to {}.",
                       io::counted(pixels, "pixel"), ui::brief(largest, 3));
}

void drawRecent(const std::vector<std::string>& recent, Actions& actions) {
    constexpr std::size_t shown = 5;
    for (std::size_t i = 0; i < std::min(recent.size(), shown); ++i) {
        if (i == 0) {
            ui::heading("Recent");
        }
        ImGui::PushID(static_cast<int>(i));
        if (ui::listRow(false)) {
            actions.requestOpening(recent[i]);
        }
        ImGui::PopID();
        ui::text(document::fileName(recent[i]), ui::color::accent);
        ImGui::SameLine();
        ui::text(document::folderOf(recent[i]), ui::color::faint);
    }
}

std::string inOurWords(const std::string& message) {
    return engine::inWordsOf(engine::Face::Viewer, message);
}

} // namespace

void drawWelcome(const Work& work, const document::View& view,
                 const std::vector<std::string>& recent, Actions& actions) {
    const std::shared_ptr<Task> opening = work.opening.lock();
    const ImVec2 centre = toVec(view.canvasCentre());
    if (opening) {
        ui::drawText(*ImGui::GetBackgroundDrawList(), centre, {0.5F, 0.5F}, opening->label + "…",
                     ui::color::dim, ui::Font::Body);
        return;
    }
    const float width = std::min(px(440), static_cast<float>(view.canvas().width));
    ImGui::SetNextWindowPos(centre, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({width, 0});
    ImGui::Begin("welcome", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoFocusOnAppearing);
    const std::string& missing = work.project.missingImage;
    ui::text(missing.empty() ? "Open an image" : "The image is missing", ui::color::text,
             ui::Font::Title);
    ui::paragraph(missing.empty()
                      ? "Drop an image, a stack, a folder of frames or a project on this "
                        "window. Ctrl+K finds any command, and ? shows the keys."
                      : "Open or drop " + document::fileName(missing) +
                            " to carry on. The regions are kept.");
    ImGui::Dummy({0, px(4)});
    commandButton(actions, "Open…", nullptr, px(96), true);
    ImGui::SameLine();
    commandButton(actions, "Open folder…");
    if (missing.empty()) {
        ImGui::SameLine();
        commandButton(actions, "Open the sample");
        ImGui::Dummy({0, px(4)});
        drawRecent(recent, actions);
    }
    ImGui::End();
}

void drawMessages(const Rect& canvas, const Stack* stack, const Evaluation& live,
                  const Notices& notices, Recovery& recovery, Actions& actions) {
    Pile pile(canvas);
    const Results& results = *live.results;
    if (recovery.offer() != nullptr) {
        addRecoveryOffer(recovery, actions, pile);
    }
    if (stack != nullptr && live.offer() != nullptr) {
        addDeviceOffer(live, actions, pile);
    }
    if (stack != nullptr && !stack->error().empty()) {
        pile.add(inOurWords(stack->error()) + "\nThe last frame that could be read is shown.",
                 ui::color::error);
    }
    if (!results.chainError.empty()) {
        pile.add(inOurWords(results.chainError) + "\nThe last good result is shown.",
                 ui::color::error);
    }
    if (!results.comparison.error.empty()) {
        pile.add(inOurWords(results.comparison.error) + "\nOnly side A is shown.",
                 ui::color::error);
    }
    for (const std::string& why : live.outdated) {
        pile.add(why + "\nIts last version that could be read is shown.", ui::color::warning);
    }
    if (!results.failure.empty()) {
        pile.add(inOurWords(results.failure) + "\nThe regions are kept, and can be saved.",
                 ui::color::error);
    }
    addPassMessages(results.passes, pile);
    if (const Sharpened* large = results.sharpenedOf(results.processed);
        large != nullptr && !large->error.empty()) {
        pile.add(inOurWords(large->error) + "\nA coarser level is shown there.", ui::color::error);
    }
    if (live.request.disagreement && !results.regions.empty()) {
        pile.add(results.frame->pyramid ? results.frame->whyNot("marking the fill rules")
                                        : describeDisagreement(results),
                 ui::color::text);
    }
    if (stack != nullptr && !stack->frame()->derived.empty()) {
        pile.add("This is the " + stack->frame()->derived + ". Move to a frame to leave it.",
                 ui::color::dim);
    }
    for (const Notice& notice : notices.current()) {
        if (notice.text != inOurWords(results.failure) &&
            !(stack != nullptr && notice.text == inOurWords(stack->error()))) {
            pile.add(notice.text, notice.severity == Severity::Failure   ? ui::color::error
                                  : notice.severity == Severity::Warning ? ui::color::warning
                                                                         : ui::color::text);
        }
    }
}

} // namespace txs::viewer
