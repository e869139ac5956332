#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <imgui.h>

namespace txs::viewer::ui {

enum class Font : std::uint8_t { Body, Strong, Small, Mono, Title };

/// The system's fonts, found through fontconfig. The atlas holds Latin, and gains other letters
/// as they are first shown, since all of CJK would take seconds to draw.
class Fonts {
public:
    /// Fills ImGui's atlas. Not within a frame.
    void build(float scale);
    [[nodiscard]] ImFont* get(Font font) const { return fonts_.at(static_cast<std::size_t>(font)); }

    /// Notes the letters of this UTF-8 text that the atlas lacks.
    void need(std::string_view text);
    [[nodiscard]] bool incomplete() const { return !wanted_.empty(); }

private:
    struct Face {
        std::string file{};
        int index = 0;
        bool operator<(const Face& other) const {
            return std::tie(file, index) < std::tie(other.file, other.index);
        }
    };

    static Face match(const char* name);
    void findFallbacks();
    ImFont* load(const Face& face, float size, const ImWchar* ranges, bool merge);

    std::array<ImFont*, 5> fonts_{};
    std::set<ImWchar> known_;
    std::vector<ImWchar> wanted_;
    /// ImGui's glyph ranges: pairs, then 0.
    std::map<Face, std::vector<ImWchar>> fallbacks_;
    std::map<std::string, std::string> files_;
};

} // namespace txs::viewer::ui
