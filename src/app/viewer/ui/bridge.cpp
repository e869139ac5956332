#include "viewer/ui/bridge.hpp"

#include <array>
#include <utility>

#include <backends/imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include "core/timeline.hpp"
#include "viewer/ui/theme.hpp"

namespace txs::viewer::ui {
namespace {

/// The keys that text fields use.
constexpr auto editingKeys =
    std::to_array<std::pair<int, ImGuiKey>>({{GLFW_KEY_TAB, ImGuiKey_Tab},
                                             {GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
                                             {GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
                                             {GLFW_KEY_UP, ImGuiKey_UpArrow},
                                             {GLFW_KEY_DOWN, ImGuiKey_DownArrow},
                                             {GLFW_KEY_HOME, ImGuiKey_Home},
                                             {GLFW_KEY_END, ImGuiKey_End},
                                             {GLFW_KEY_INSERT, ImGuiKey_Insert},
                                             {GLFW_KEY_DELETE, ImGuiKey_Delete},
                                             {GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
                                             {GLFW_KEY_ENTER, ImGuiKey_Enter},
                                             {GLFW_KEY_ESCAPE, ImGuiKey_Escape},
                                             {GLFW_KEY_A, ImGuiKey_A},
                                             {GLFW_KEY_C, ImGuiKey_C},
                                             {GLFW_KEY_V, ImGuiKey_V},
                                             {GLFW_KEY_X, ImGuiKey_X},
                                             {GLFW_KEY_Y, ImGuiKey_Y},
                                             {GLFW_KEY_Z, ImGuiKey_Z}});

void setKey(int key, bool down) {
    for (const auto& [glfwKey, imguiKey] : editingKeys) {
        if (glfwKey == key) {
#if IMGUI_VERSION_NUM >= 18900
            ImGui::GetIO().AddKeyEvent(imguiKey, down);
#else
            ImGui::GetIO().KeyMap[imguiKey] = key;
            ImGui::GetIO().KeysDown[key] = down;
#endif
        }
    }
}

void setPointer(const InputEvent& event) {
    using Kind = InputEvent::Kind;
    ImGuiIO& io = ImGui::GetIO();
    const ImVec2 at(static_cast<float>(event.at.x), static_cast<float>(event.at.y));
    const ImVec2 wheel(static_cast<float>(event.scroll.x), static_cast<float>(event.scroll.y));
    const bool button = (event.kind == Kind::Press || event.kind == Kind::Release) &&
                        event.code < ImGuiMouseButton_COUNT;
    const bool control = (event.modifiers & GLFW_MOD_CONTROL) != 0;
    const bool shift = (event.modifiers & GLFW_MOD_SHIFT) != 0;
#if IMGUI_VERSION_NUM >= 18900
    io.AddKeyEvent(ImGuiMod_Ctrl, control);
    io.AddKeyEvent(ImGuiMod_Shift, shift);
    io.AddMousePosEvent(at.x, at.y);
    io.AddMouseWheelEvent(wheel.x, wheel.y);
    if (button) {
        io.AddMouseButtonEvent(event.code, event.kind == Kind::Press);
    }
#else
    io.KeyCtrl = control;
    io.KeyShift = shift;
    io.MousePos = at;
    io.MouseWheelH += wheel.x;
    io.MouseWheel += wheel.y;
    if (button) {
        io.MouseDown[event.code] = event.kind == Kind::Press;
    }
#endif
}

void connectClipboard() {
    const auto get = [](auto*) { return glfwGetClipboardString(nullptr); };
    const auto set = [](auto*, const char* text) { glfwSetClipboardString(nullptr, text); };
#if IMGUI_VERSION_NUM >= 19110
    ImGui::GetPlatformIO().Platform_GetClipboardTextFn = get;
    ImGui::GetPlatformIO().Platform_SetClipboardTextFn = set;
#else
    ImGui::GetIO().GetClipboardTextFn = get;
    ImGui::GetIO().SetClipboardTextFn = set;
#endif
}

} // namespace

Bridge::Bridge(const GLFWwindow* window) {
    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.UserData = this;
    io.IniFilename = nullptr;
    // A blinking caret would keep an idle window drawing.
    io.ConfigInputTextCursorBlink = false;
#if IMGUI_VERSION_NUM >= 18900
    io.ConfigInputTrickleEventQueue = false;
#endif
    for (const auto& key : editingKeys) {
        setKey(key.first, false);
    }
    if (window != nullptr) {
        connectClipboard();
    }
    ImGui_ImplOpenGL3_Init("#version 450 core");
    ImGui_ImplOpenGL3_NewFrame();
}

Bridge::~Bridge() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext();
}

void Bridge::feed(const InputEvent& event) {
    setPointer(event);
    tooltipTime_ = nowSeconds() + 0.45;
    if (event.kind == InputEvent::Kind::Key) {
        key_ = event.code;
        setKey(key_, true);
    } else if (event.kind == InputEvent::Kind::Text) {
        ImGui::GetIO().AddInputCharacter(static_cast<unsigned>(event.code));
    }
}

void Bridge::beginFrame(Size framebuffer, float scale) {
    const bool rescaled = std::exchange(scale_, scale) != scale;
    if (rescaled) {
        applyTheme(scale);
    }
    if (rescaled || fonts_.incomplete()) {
        fonts_.build(scale);
        ImGui_ImplOpenGL3_DestroyFontsTexture();
        ImGui_ImplOpenGL3_CreateFontsTexture();
    }
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(framebuffer.width),
                      static_cast<float>(framebuffer.height)};
    const double now = nowSeconds();
    io.DeltaTime = std::max(1e-5F, static_cast<float>(now - std::exchange(lastFrame_, now)));
    ImGui::NewFrame();
}

void Bridge::endFrame() {
    // ImGui closes menus on Esc only with keyboard navigation, which would take the arrow keys.
    if (key_ == GLFW_KEY_ESCAPE && ImGui::GetTopMostPopupModal() == nullptr &&
        ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) {
        ImGui::ClosePopupToLevel(0, true);
    }
    popupOpen_ = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    // Frames are drawn on change only, so the dimming behind a dialog cannot fade in.
    ImGui::GetCurrentContext()->DimBgRatio = ImGui::GetTopMostPopupModal() != nullptr ? 1 : 0;
    ImGui::Render();
    setKey(std::exchange(key_, 0), false);
}

void Bridge::draw() {
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

ImGuiSelectableFlags Bridge::wholeRowFlags() {
#if IMGUI_VERSION_NUM >= 18970
    return ImGuiSelectableFlags_SpanAllColumns | ImGuiSelectableFlags_AllowOverlap;
#else
    return ImGuiSelectableFlags_SpanAllColumns | ImGuiSelectableFlags_AllowItemOverlap;
#endif
}

ImTextureID Bridge::textureId(unsigned name) {
#if IMGUI_VERSION_NUM >= 19140
    return name;
#else
    return reinterpret_cast<ImTextureID>(std::uintptr_t{name}); // NOLINT(performance-no-int-to-ptr)
#endif
}

void Bridge::focusNextItem() {
    ImGui::SetKeyboardFocusHere();
#if IMGUI_VERSION_NUM >= 19000 && IMGUI_VERSION_NUM < 19020
    // 1.90.1 passes over an item outside the scope that had the focus before.
    GImGui->NavFocusScopeId = GImGui->CurrentFocusScopeId;
#endif
}

void Bridge::dropFocus() {
    ImGui::ClearActiveID();
}

} // namespace txs::viewer::ui
