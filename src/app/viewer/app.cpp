#include "viewer/app.hpp"

#include <cctype>
#include <cmath>
#include <utility>

#include "core/reorder.hpp"
#include "document/paths.hpp"
#include "gl/plumbing/errors.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/projecting.hpp"

namespace txs::viewer {
namespace {

/// ImGui takes this many frames to open a dialog, size it and give its text field the keys.
constexpr int layoutsToSettle = 4;
/// The longest that queued input may keep the window from drawing.
constexpr double inputSeconds = 0.1;
constexpr double progressSeconds = 0.2;

float interfaceScale(Size framebuffer, float desktopScale, float chosen) {
    const auto width = static_cast<float>(framebuffer.width);
    const auto height = static_cast<float>(framebuffer.height);
    const auto quarters = [](float scale) { return std::floor(scale * 4) / 4; };
    // A 4K window is HiDPI, whether or not the desktop says so.
    const float wanted =
        chosen > 0 ? chosen
                   : std::max(desktopScale, quarters(std::min(width / 1900, height / 1000)));
    return std::clamp(std::min(wanted, quarters(std::min(width / 960, height / 540))), 1.0F, 4.0F);
}

bool isQuit(const InputEvent& event) {
    return event.kind == InputEvent::Kind::Close ||
           (event.kind == InputEvent::Kind::Key && commandFor(event) == &command("Quit"));
}

} // namespace

App::App(const ViewerOptions& options, const document::Settings& settings, const Host& host)
    : bridge_(host.window), session_(options, settings, host) {
    if (!options.inputs.empty() || !options.project.empty() || !options.regions.empty() ||
        options.sample) {
        open(session_, {.paths = options.inputs,
                        .project = options.project,
                        .regions = options.regions,
                        .sample = options.sample,
                        .compare = options.compare,
                        .mask = options.mask,
                        .found = options.found});
    }
    if (options.screenshot.empty()) {
        session_.recovery.findOffer();
    }
}

std::string App::title() const {
    const char* mark = session_.work.unsaved() ? "*" : "";
    if (const Frame* frame = session_.work.frame()) {
        const std::string place = !frame->derived.empty() ? ", " + frame->derived
                                  : frame->info().frames > 1
                                      ? fmt::format(", frame {}", frame->position.frame)
                                      : "";
        return fmt::format("{}{}{} - texelscope", mark, document::fileName(frame->path),
                           frame->projection && frame->derived.empty()
                               ? ", " + projectionName(*frame->projection) + place
                               : place);
    }
    const std::vector<std::string>& inputs = session_.options.inputs;
    const std::string& named = !session_.work.opening.expired() && !inputs.empty()
                                   ? inputs.front()
                                   : session_.work.project.path;
    return named.empty() ? "texelscope"
                         : fmt::format("{}{} - texelscope", mark, document::fileName(named));
}

int App::cursor() const {
    if (canvas_.cursor() != 0) {
        return canvas_.cursor();
    }
    switch (ImGui::GetMouseCursor()) {
    case ImGuiMouseCursor_TextInput:
        return GLFW_IBEAM_CURSOR;
    case ImGuiMouseCursor_ResizeEW:
        return GLFW_HRESIZE_CURSOR;
    case ImGuiMouseCursor_ResizeNS:
        return GLFW_VRESIZE_CURSOR;
    default:
        return GLFW_ARROW_CURSOR;
    }
}

void App::layOut() {
    lastLayout_ = nowSeconds();
    bridge_.beginFrame(size_, interfaceScale(size_, desktopScale_, session_.settings.scale));
    workspace_.draw(size_);
    const bool editing = ImGui::IsAnyItemActive();
    bridge_.endFrame();
    pointerMoved_ = false;
    actions_.runRequested();
    // Whatever has been changed becomes one step of undo when the hand lets go.
    if (!editing && !session_.work.tools.dragging()) {
        session_.work.editor.commit();
    }
}

bool App::mustWait(const InputEvent& event) {
    // Only a save that has ended can say whether anything is left unsaved.
    const Command* action = event.kind == InputEvent::Kind::Key ? commandFor(event) : nullptr;
    if (!session_.work.saving.expired() &&
        (isQuit(event) || (action != nullptr && action->menu == "File"))) {
        return true;
    }
    // Keys and clicks that follow an "open" are meant for what it opens.
    const bool meantForImage =
        event.kind == InputEvent::Kind::Key || event.kind == InputEvent::Kind::Text ||
        (event.kind != InputEvent::Kind::Move && !ImGui::GetIO().WantCaptureMouse);
    if (session_.work.opening.expired() || !meantForImage || isQuit(event)) {
        waitingSince_ = session_.work.opening.expired() ? std::nullopt : waitingSince_;
        return false;
    }
    waitingSince_ = waitingSince_.value_or(nowSeconds());
    return nowSeconds() < *waitingSince_ + (session_.work.stack ? 5 : 30);
}

int App::dispatchKey(const InputEvent& event) {
    const Command* action = commandFor(event);
    // A shortcut's own letter must not be typed into the field that it has opened.
    if (const int spent = std::exchange(spentKey_, 0); event.kind == InputEvent::Kind::Text &&
                                                       event.code < 128 &&
                                                       std::toupper(event.code) == spent) {
        return 0;
    }
    const bool saving = action == &command("Save") && !session_.dialogs.fileRequest;
    if ((ImGui::GetIO().WantTextInput || bridge_.popupOpen()) && !saving) {
        bridge_.feed(event);
        return event.kind == InputEvent::Kind::Text ? 1 : layoutsToSettle;
    }
    if (event.kind == InputEvent::Kind::Key && nudge(session_.work, event)) {
        return 1;
    }
    if (action != nullptr) {
        const bool types =
            event.kind == InputEvent::Kind::Key && (event.modifiers & GLFW_MOD_CONTROL) == 0;
        spentKey_ = types ? event.code : 0;
        actions_.request(*action);
        actions_.runRequested();
    }
    return action != nullptr ? layoutsToSettle : 0;
}

int App::dispatch(const InputEvent& event) {
    if (isQuit(event)) {
        session_.dialogs.prompts.clear();
        session_.dialogs.fileRequest.reset();
        actions_.request(command("Quit"));
        return layoutsToSettle;
    }
    if (event.kind == InputEvent::Kind::Key || event.kind == InputEvent::Kind::Text) {
        return dispatchKey(event);
    }
    if (event.kind == InputEvent::Kind::Drop) {
        const Point at = canvas_.pointerPlace();
        for (const DropTarget& target : session_.dialogs.dropTargets) {
            if (event.paths.size() == 1 &&
                !intersect(target.area, {static_cast<int>(at.x), static_cast<int>(at.y), 1, 1})
                     .empty()) {
                target.dropped(event.paths.front());
                return layoutsToSettle;
            }
        }
        open(session_, {event.paths});
        return 1;
    }
    const bool moving = event.kind == InputEvent::Kind::Move;
    const bool onCanvas = canvas_.captured() || (event.kind != InputEvent::Kind::Release &&
                                                 !ImGui::GetIO().WantCaptureMouse);
    if (moving || !onCanvas) {
        bridge_.feed(event);
        pointerMoved_ = moving;
    }
    if (onCanvas && event.kind == InputEvent::Kind::Press) {
        ui::Bridge::dropFocus();
    }
    if (moving || onCanvas) {
        session_.notices.attempt([&] { canvas_.handle(event); });
    }
    return moving ? 0
           : onCanvas && !bridge_.popupOpen() && session_.dialogs.ask == Ask::Nothing
               ? 2
               : layoutsToSettle;
}

bool App::advance(std::deque<InputEvent>& events, bool force) {
    const bool changed = session_.update() || force || nowSeconds() >= nextDrawTime();
    if (changed) {
        // Twice, since a table or a message takes its size from the layout before.
        layOut();
        layOut();
    }
    const double deadline = nowSeconds() + inputSeconds;
    bool handled = false;
    while (!events.empty() && !session_.quitting && (!handled || nowSeconds() < deadline)) {
        if (pointerMoved_ && events.front().kind != InputEvent::Kind::Move) {
            layOut();
        }
        if (mustWait(events.front())) {
            break;
        }
        const InputEvent event = std::move(events.front());
        events.pop_front();
        for (int layouts = dispatch(event); layouts > 0; --layouts) {
            layOut();
        }
        handled = true;
    }
    if (pointerMoved_ || bridge_.fonts().incomplete()) {
        layOut();
    }
    if (!changed && !handled) {
        return false;
    }
    // The input has changed what is wanted. What arrives meanwhile must be laid out too.
    if (session_.update()) {
        layOut();
    }
    // A scroll bar comes and goes one layout after a panel's height, and its text then wraps anew.
    for (int round = 0; round < 3 && workspace_.takeResize(); ++round) {
        layOut();
        layOut();
    }
    return true;
}

void App::render(GLuint framebuffer) {
    try {
        renderer_.draw(
            sceneOf(session_.work.editor, session_.look, *session_.live.results, bridge_.scale()),
            framebuffer, size_);
    } catch (const OutOfMemory& error) {
        // The panels can still be drawn, and the work saved.
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        session_.notices.post(Severity::Failure, error.what());
    }
    // A worker may delete what is bound here. ImGui would bind its dead name again, which is an
    // error.
    glBindTextures(0, 2, nullptr);
    bridge_.draw();
    lastDraw_ = nowSeconds();
}

double App::nextDrawTime() const {
    double next = renderer_.refineTime().value_or(INFINITY);
    if (bridge_.tooltipTime() > lastLayout_ && ImGui::GetIO().WantCaptureMouse) {
        next = std::min(next, bridge_.tooltipTime());
    }
    const auto& tasks = session_.tasks.running();
    const bool showsProgress =
        std::any_of(tasks.begin(), tasks.end(), [](auto& task) { return !task->label.empty(); });
    if (showsProgress) {
        // Drawing would disturb the very times that a profile takes.
        next =
            std::min(next, lastDraw_ + (session_.profiling.task.expired() ? progressSeconds : 1));
    } else if (!session_.settled() && lastLayout_ < session_.live.requestTime + 0.5) {
        next = std::min(next, session_.live.requestTime + 0.5);
    }
    return next;
}

bool App::finished() const {
    const auto& tasks = session_.tasks.running();
    if (!session_.options.screenshot.empty() && session_.settled() && !renderer_.refineTime()) {
        return true;
    }
    return session_.quitting && std::none_of(tasks.begin(), tasks.end(), [](auto& task) {
               return task->essential && !task->cancelled;
           });
}

Image App::screenshot() {
    // Off screen, since a window's hidden pixels are undefined.
    Layer target;
    target.bind(size_);
    layOut();
    layOut();
    render(target.framebuffer.name());
    Image bottomFirst({size_.width, size_.height, 3, SampleType::U8});
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, size_.width, size_.height, GL_RGB, GL_UNSIGNED_BYTE,
                 bottomFirst.view().data);
    Image image(bottomFirst.format());
    copyReordered(bottomFirst.view(), image.view(), {.flipRows = true});
    return image;
}

double App::idleSeconds(const std::deque<InputEvent>& events) {
    const bool queued = !events.empty() && !session_.quitting && !mustWait(events.front());
    return queued ? 0 : std::min(nextDrawTime(), session_.nextUpdateTime()) - nowSeconds();
}

} // namespace txs::viewer
