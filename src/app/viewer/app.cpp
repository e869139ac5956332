#include "viewer/app.hpp"

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/reorder.hpp"
#include "document/paths.hpp"
#include "gl/plumbing/errors.hpp"
#include "io/image/image_writer.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/recovery.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

/// ImGui takes this many frames to open a dialog, size it and give its text field the keys.
constexpr int layoutsToSettle = 4;
/// The longest that queued input may keep the window from drawing.
constexpr double inputSeconds = 0.1;
constexpr double progressSeconds = 0.2;

float interfaceScale(const Window& window, float chosen) {
    const auto width = static_cast<float>(window.framebufferSize().width);
    const auto height = static_cast<float>(window.framebufferSize().height);
    const auto quarters = [](float scale) { return std::floor(scale * 4) / 4; };
    // A 4K window is HiDPI, whether or not the desktop says so.
    const float wanted = chosen > 0 ? chosen
                                    : std::max(window.contentScale(),
                                               quarters(std::min(width / 1900, height / 1000)));
    return std::clamp(std::min(wanted, quarters(std::min(width / 960, height / 540))), 1.0F, 4.0F);
}

std::string titleOf(const Session& session) {
    const char* mark = hasUnsavedWork(session) ? "*" : "";
    if (const Frame* frame = session.frame()) {
        const std::string place = !frame->derived.empty() ? ", " + frame->derived
                                  : frame->info.frames > 1
                                      ? fmt::format(", frame {}", frame->position.frame)
                                      : "";
        return fmt::format("{}{}{} - texelscope", mark, document::fileName(frame->path), place);
    }
    const std::vector<std::string>& inputs = session.options.inputs;
    const std::string& named =
        !session.opening.expired() && !inputs.empty() ? inputs.front() : session.project.path;
    return named.empty() ? "texelscope"
                         : fmt::format("{}{} - texelscope", mark, document::fileName(named));
}

int panelCursor() {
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

bool isQuit(const InputEvent& event) {
    return event.kind == InputEvent::Kind::Close ||
           (event.kind == InputEvent::Kind::Key && commandFor(event) == &command("Quit"));
}

} // namespace

App::App(const ViewerOptions& options)
    : App(options, document::readSettings(document::settingsPath())) {}

App::App(const ViewerOptions& options, const document::Settings& settings)
    : window_(options.windowSize, settings.window), session_(options, settings, window_.handle()) {
    if (!options.inputs.empty() || !options.project.empty() || !options.regions.empty() ||
        options.sample) {
        open(session_, {options.inputs, options.project, options.regions, {}, options.sample});
    }
    window_.setTitle(titleOf(session_));
    if (options.screenshot.empty()) {
        offerRecovery(session_);
    }
    layOut();
}

void App::layOut() {
    lastLayout_ = nowSeconds();
    bridge_.beginFrame(window_.framebufferSize(), interfaceScale(window_, session_.settings.scale));
    workspace_.draw(session_, canvas_, window_.framebufferSize());
    const bool editing = ImGui::IsAnyItemActive();
    window_.setCursor(canvas_.cursor() != 0 ? canvas_.cursor() : panelCursor());
    bridge_.endFrame();
    pointerMoved_ = false;
    for (const std::function<void()>& action : std::exchange(session_.deferred, {})) {
        session_.attempt(action);
    }
    // Whatever has been changed becomes one step of undo when the hand lets go.
    if (!editing && !session_.tools.dragging()) {
        session_.editor.commit();
    }
}

bool App::mustWaitForOpening(const InputEvent& event) {
    // Keys and clicks that follow an "open" are meant for what it opens.
    const bool meantForImage =
        event.kind == InputEvent::Kind::Key || event.kind == InputEvent::Kind::Text ||
        (event.kind != InputEvent::Kind::Move && !ImGui::GetIO().WantCaptureMouse);
    if (session_.opening.expired() || !meantForImage || isQuit(event)) {
        waitingSince_ = session_.opening.expired() ? std::nullopt : waitingSince_;
        return false;
    }
    waitingSince_ = waitingSince_.value_or(nowSeconds());
    return nowSeconds() < *waitingSince_ + (session_.stack ? 5 : 30);
}

int App::dispatchKey(const InputEvent& event) {
    const Command* action = commandFor(event);
    const bool saving = action == &command("Save project") && !session_.fileRequest;
    if ((ImGui::GetIO().WantTextInput || bridge_.popupOpen()) && !saving) {
        bridge_.feed(event);
        return event.kind == InputEvent::Kind::Text ? 1 : layoutsToSettle;
    }
    if (event.kind == InputEvent::Kind::Key && nudge(session_, event)) {
        return 1;
    }
    if (action != nullptr) {
        action->invoke(session_);
    }
    return action != nullptr ? layoutsToSettle : 0;
}

int App::dispatch(const InputEvent& event) {
    if (isQuit(event)) {
        session_.prompts.clear();
        session_.fileRequest.reset();
        command("Quit").invoke(session_);
        return layoutsToSettle;
    }
    if (event.kind == InputEvent::Kind::Key || event.kind == InputEvent::Kind::Text) {
        return dispatchKey(event);
    }
    if (event.kind == InputEvent::Kind::Drop) {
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
        session_.attempt([&] { canvas_.handle(session_, event); });
    }
    return moving ? 0 : onCanvas ? 2 : layoutsToSettle;
}

bool App::advance(bool force) {
    const bool changed = update(session_) || force;
    if (changed) {
        // Twice, since a table or a message takes its size from the layout before.
        layOut();
        layOut();
    }
    std::deque<InputEvent>& events = window_.events();
    const double deadline = nowSeconds() + inputSeconds;
    bool handled = false;
    while (!events.empty() && !session_.quitting && (!handled || nowSeconds() < deadline)) {
        if (pointerMoved_ && events.front().kind != InputEvent::Kind::Move) {
            layOut();
        }
        if (mustWaitForOpening(events.front())) {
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
    if (update(session_)) {
        layOut();
    }
    window_.setTitle(titleOf(session_));
    return true;
}

void App::render(GLuint framebuffer) {
    try {
        renderer_.draw(sceneOf(session_, bridge_.scale()), framebuffer, window_.framebufferSize());
    } catch (const gl::OutOfMemory& error) {
        // The panels can still be drawn, and the work saved.
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        session_.notices.post(Severity::Failure, error.what());
    }
    bridge_.draw();
    lastDraw_ = nowSeconds();
}

void App::present() {
    if (window_.framebufferSize().area() > 0) {
        render(0);
        glfwSwapBuffers(window_.handle());
    }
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
        next = std::min(next, lastDraw_ + (session_.profiling.expired() ? progressSeconds : 1));
    } else if (!session_.settled() && lastLayout_ < session_.requestTime + 0.5) {
        next = std::min(next, session_.requestTime + 0.5);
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

void App::writeScreenshot() {
    const Size size = window_.framebufferSize();
    // Off screen, since a window's hidden pixels are undefined.
    Layer target;
    target.bind(size);
    layOut();
    layOut();
    render(target.framebuffer.name());
    Image bottomFirst({size.width, size.height, 3, SampleType::U8});
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, size.width, size.height, GL_RGB, GL_UNSIGNED_BYTE, bottomFirst.view().data);
    Image image(bottomFirst.format());
    copyReordered(bottomFirst.view(), image.view(), {.flipRows = true});
    for (const std::string& input : session_.options.inputs) {
        if (document::isSameFile(input, session_.options.screenshot)) {
            throw FileError(input, "the screenshot would replace this input; give it another name");
        }
    }
    io::writeImage(session_.options.screenshot, image.view());
}

void App::shutDown() {
    glfwHideWindow(window_.handle());
    dropAutosave(session_);
    document::Settings& settings = session_.settings;
    settings.snapping = session_.tools.snapping;
    if (!session_.options.windowSize) {
        settings.window = window_.size();
    }
    try {
        document::writeSettings(document::settingsPath(), settings);
    } catch (const Error& error) {
        session_.notices.post(Severity::Warning, error.what());
    }
}

int App::run() {
    bool damaged = true;
    while (true) {
        if (advance(damaged || nowSeconds() >= nextDrawTime())) {
            present();
        }
        if (finished()) {
            break;
        }
        const bool queued = !window_.events().empty() && !session_.quitting &&
                            !mustWaitForOpening(window_.events().front());
        damaged = window_.wait(
            queued ? 0 : std::min(nextDrawTime(), nextUpdateTime(session_)) - nowSeconds());
    }
    const bool screenshot = !session_.options.screenshot.empty();
    if (screenshot) {
        writeScreenshot();
    } else {
        shutDown();
    }
    return screenshot && (session_.notices.anyFailed() || !session_.results->chainError.empty())
               ? 1
               : 0;
}

} // namespace txs::viewer
