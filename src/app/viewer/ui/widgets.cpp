#include "viewer/ui/widgets.hpp"

#include <cfloat>
#include <cmath>

#include "core/timeline.hpp"
#include "io/strings.hpp"
#include "viewer/ui/bridge.hpp"

namespace txs::viewer::ui {
namespace {

ImFont* fontFor(std::string_view words, Font font) {
    Fonts& fonts = Bridge::current().fonts();
    fonts.need(words);
    return fonts.get(font);
}

int growText(ImGuiInputTextCallbackData* edit) {
    auto& value = *static_cast<std::string*>(edit->UserData);
    value.resize(static_cast<std::size_t>(edit->BufTextLen));
    edit->Buf = value.data();
    return 0;
}

} // namespace

float px(float length) {
    return std::round(length * Bridge::current().scale());
}

bool keyPressed(int key) {
    return Bridge::current().key() == key;
}

WithFont::WithFont(Font font) {
    ImGui::PushFont(Bridge::current().fonts().get(font));
}

void text(std::string_view words, ImU32 color, Font font) {
    ImGui::PushFont(fontFor(words, font));
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::TextUnformatted(words.empty() ? "" : words.data(),
                           words.empty() ? nullptr : words.data() + words.size());
    ImGui::PopStyleColor();
    ImGui::PopFont();
}

void paragraph(std::string_view words, ImU32 color, Font font) {
    ImGui::PushTextWrapPos();
    text(words, color, font);
    ImGui::PopTextWrapPos();
}

void figure(std::string_view digits, ImU32 color) {
    const float spare = ImGui::GetContentRegionAvail().x - measure(digits, Font::Mono).x;
    ImGui::SetCursorPos(ImGui::GetCursorPos() + ImVec2(std::max(0.0F, std::floor(spare)), px(1)));
    text(digits, color, Font::Mono);
}

void heading(std::string_view words) {
    ImGui::Dummy({0, px(2)});
    text(words, color::text, Font::Strong);
}

void label(std::string_view words) {
    const float start = ImGui::GetCursorPosX();
    ImGui::AlignTextToFramePadding();
    text(words, color::dim);
    ImGui::SameLine();
    ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), start + px(72)));
    ImGui::SetNextItemWidth(-FLT_MIN);
}

void tooltip(std::string_view words) {
    if (!words.empty() && ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) &&
        !ImGui::IsAnyItemActive() && nowSeconds() >= Bridge::current().tooltipTime()) {
        ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
        ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(8), px(6)});
        ImGui::BeginTooltip();
        ImGui::PushTextWrapPos(px(340));
        text(words);
        ImGui::PopTextWrapPos();
        ImGui::EndTooltip();
        ImGui::PopStyleVar(2);
    }
}

ImVec2 measure(std::string_view words, Font font) {
    ImFont* face = fontFor(words, font);
    return words.empty() ? ImVec2(0, face->FontSize)
                         : face->CalcTextSizeA(face->FontSize, FLT_MAX, 0, words.data(),
                                               words.data() + words.size());
}

std::string fitted(std::string_view words, float width, Font font) {
    const std::string_view shown = words.substr(0, words.find('\n'));
    if (shown.size() == words.size() && measure(words, font).x <= width) {
        return std::string(words);
    }
    ImFont* face = fontFor(shown, font);
    const char* end = shown.data() + shown.size();
    face->CalcTextSizeA(face->FontSize, std::max(0.0F, width - measure("…", font).x), 0,
                        shown.data(), end, &end);
    return std::string(shown.data(), end) + "…";
}

void drawText(ImDrawList& list, ImVec2 at, ImVec2 anchor, std::string_view words, ImU32 color,
              Font font) {
    const ImVec2 size = measure(words, font);
    ImFont* face = fontFor(words, font);
    if (!words.empty()) {
        list.AddText(face, face->FontSize, at - ImVec2(size.x * anchor.x, size.y * anchor.y), color,
                     words.data(), words.data() + words.size());
    }
}

void drawTag(ImDrawList& list, ImVec2 at, ImVec2 anchor, std::string_view words, ImU32 color,
             Font font) {
    const ImVec2 padding(px(5), px(2));
    const ImVec2 size = measure(words, font) + padding * 2;
    const ImVec2 corner(std::round(at.x - size.x * anchor.x), std::round(at.y - size.y * anchor.y));
    list.AddRectFilled(corner, corner + size, color::scrim, px(3));
    drawText(list, corner + padding, {0, 0}, words, color, font);
}

float share(int items, float gap) {
    const auto count = static_cast<float>(items);
    return std::floor((ImGui::GetContentRegionAvail().x - gap * (count - 1)) / count);
}

bool litButton(const char* name, bool lit, float width) {
    if (!lit) {
        return ImGui::Button(name, {width, 0});
    }
    ImGui::PushStyleColor(ImGuiCol_Button, color::accentFill);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, rgb(0x3d77d4));
    const bool pressed = ImGui::Button(name, {width, 0});
    ImGui::PopStyleColor(2);
    return pressed;
}

bool iconButton(const char* id, Icon icon, bool active, float side) {
    side = side > 0 ? side : ImGui::GetFrameHeight();
    const bool pressed = ImGui::InvisibleButton(id, {side, side});
    const ImVec2 corner = ImGui::GetItemRectMin();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (active || ImGui::IsItemHovered()) {
        list.AddRectFilled(corner, corner + ImVec2(side, side),
                           active ? color::accentFill : color::hovered, px(4));
    }
    drawIcon(list, icon, corner + ImVec2(side, side) * 0.5F, std::min(px(16), side * 0.9F),
             ImGui::GetColorU32(active ? color::text : rgb(0xc3c8d1)));
    return pressed;
}

bool segmented(const char* id, const std::vector<const char*>& choices, int& chosen) {
    const float width = share(static_cast<int>(choices.size()), px(2));
    const int before = chosen;
    int index = 0;
    ImGui::PushID(id);
    ImGui::BeginGroup();
    for (const char* choice : choices) {
        if (index > 0) {
            ImGui::SameLine(0, px(2));
        }
        if (litButton(choice, index == before, width)) {
            chosen = index;
        }
        ++index;
    }
    ImGui::EndGroup();
    ImGui::PopID();
    return chosen != before;
}

bool textField(const char* id, std::string& value, const char* hint, ImGuiInputTextFlags flags) {
    Bridge::current().fonts().need(value);
    return ImGui::InputTextWithHint(id, hint, value.data(), value.capacity() + 1,
                                    flags | ImGuiInputTextFlags_CallbackResize, growText, &value);
}

bool listRow(bool selected, float height) {
    const ImVec2 start = ImGui::GetCursorPos();
    const bool clicked = ImGui::Selectable(
        "##row", selected, Bridge::wholeRowFlags() | ImGuiSelectableFlags_DontClosePopups,
        {0, height});
    ImGui::SetCursorPos(start);
    return clicked;
}

std::uint32_t packedColor(const ImVec4& parts) {
    const auto level = [](float part) {
        return static_cast<std::uint32_t>(std::lround(255 * part));
    };
    return level(parts.x) << 16U | level(parts.y) << 8U | level(parts.z);
}

void swatch(ImU32 color, bool filled) {
    const float side = ImGui::GetTextLineHeight();
    const ImVec2 from = ImGui::GetCursorScreenPos() + ImVec2(0, px(3));
    const ImVec2 to = from + ImVec2(side - px(6), side - px(6));
    if (filled) {
        ImGui::GetWindowDrawList()->AddRectFilled(from, to, color, px(2));
    } else {
        ImGui::GetWindowDrawList()->AddRect(from, to, color, px(2), 0, px(1));
    }
    ImGui::Dummy({side - px(6), side});
}

void revealRow(std::size_t row, float rowHeight, float headerHeight) {
    const float top = static_cast<float>(row) * rowHeight;
    const float height = ImGui::GetWindowHeight() - headerHeight;
    if (top < ImGui::GetScrollY() || top + rowHeight > ImGui::GetScrollY() + height) {
        ImGui::SetScrollY(top - (height - rowHeight) / 2);
    }
}

bool matches(std::string_view text, std::string_view part) {
    return std::search(text.begin(), text.end(), part.begin(), part.end(), [](char a, char b) {
               return io::lowerLetter(a) == io::lowerLetter(b);
           }) != text.end();
}

std::string brief(double value, int digits) {
    if (std::isnan(value)) {
        return "–";
    }
    const bool whole = value == std::floor(value) || std::abs(value) >= std::pow(10, digits - 1);
    return whole && std::abs(value) < 1e15 ? fmt::format("{:.0f}", value)
                                           : fmt::format("{:.{}g}", value, digits);
}

} // namespace txs::viewer::ui
