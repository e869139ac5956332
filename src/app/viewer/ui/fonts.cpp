#include "viewer/ui/fonts.hpp"

#include <cmath>
#include <filesystem>
#include <memory>

#include <fontconfig/fontconfig.h>

#include "core/error.hpp"
#include "io/file.hpp"
#include "io/module.hpp"

namespace txs::viewer::ui {
namespace {

using Pattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;
using FontSet = std::unique_ptr<FcFontSet, decltype(&FcFontSetDestroy)>;

const FcChar8* fcText(const char* text) {
    return reinterpret_cast<const FcChar8*>(text);
}

std::string stringOf(const FcPattern* font, const char* property) {
    FcChar8* value = nullptr;
    return FcPatternGetString(font, property, 0, &value) == FcResultMatch
               ? reinterpret_cast<const char*>(value)
               : "";
}

int indexOf(const FcPattern* font) {
    int index = 0;
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    // The upper half names an instance of a variable font.
    return index & 0xffff;
}

/// Whether stb_truetype can draw it.
bool isDrawable(const FcPattern* font) {
    const auto flag = [&](const char* property) {
        FcBool value = FcFalse;
        FcPatternGetBool(font, property, 0, &value);
        return value == FcTrue;
    };
    int index = 0;
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    const bool variable = flag(FC_VARIABLE) || index != indexOf(font);
    const std::string format = stringOf(font, FC_FONTFORMAT);
    return flag(FC_OUTLINE) && !flag(FC_COLOR) &&
           stringOf(font, FC_FILE).find(".woff") == std::string::npos &&
           (format == "TrueType" || (format == "CFF" && !variable));
}

/// The portable archive has fonts and a configuration of its own. Null stands for the system's.
FcConfig* fontConfiguration() {
    static FcConfig* const chosen = []() -> FcConfig* {
        const auto file = io::ownFolder().parent_path() / "share/texelscope/fonts/fonts.conf";
        if (std::error_code error; !std::filesystem::exists(file, error)) {
            return nullptr;
        }
        FcConfig* own = FcConfigCreate();
        FcConfigParseAndLoad(own, fcText(file.c_str()), FcTrue);
        FcConfigSetCurrent(own);
        return own;
    }();
    return chosen;
}

/// Calls `visit` with the drawable fonts, the best match first, until it returns true.
template <typename Visit> void searchFonts(const char* name, const Visit& visit) {
    FcConfig* const configuration = fontConfiguration();
    const Pattern pattern(FcNameParse(fcText(name)), FcPatternDestroy);
    FcConfigSubstitute(configuration, pattern.get(), FcMatchPattern);
    FcDefaultSubstitute(pattern.get());
    FcResult result = FcResultMatch;
    const FontSet fonts(FcFontSort(configuration, pattern.get(), FcFalse, nullptr, &result),
                        FcFontSetDestroy);
    for (int i = 0; fonts && i < fonts->nfont; ++i) {
        if (isDrawable(fonts->fonts[i]) && visit(fonts->fonts[i])) {
            return;
        }
    }
}

} // namespace

Fonts::Face Fonts::match(const char* name) {
    Face face;
    searchFonts(name, [&](const FcPattern* font) {
        face = {stringOf(font, FC_FILE), indexOf(font)};
        return true;
    });
    return face;
}

void Fonts::need(std::string_view text) {
    while (!text.empty()) {
        FcChar32 letter = 0;
        const int length =
            static_cast<unsigned char>(text.front()) < 0x80
                ? 1
                : FcUtf8ToUcs4(fcText(text.data()), &letter, static_cast<int>(text.size()));
        if (length > 1 && letter <= IM_UNICODE_CODEPOINT_MAX) {
            const auto code = static_cast<ImWchar>(letter);
            if (known_.insert(code).second &&
                get(Font::Body)->FindGlyphNoFallback(code) == nullptr) {
                wanted_.push_back(code);
            }
        }
        text.remove_prefix(static_cast<std::size_t>(std::max(length, 1)));
    }
}

void Fonts::findFallbacks() {
    searchFonts("Inter,sans-serif", [&](const FcPattern* font) {
        FcCharSet* letters = nullptr;
        FcPatternGetCharSet(font, FC_CHARSET, 0, &letters);
        std::erase_if(wanted_, [&](ImWchar letter) {
            if (letters == nullptr || FcCharSetHasChar(letters, letter) == FcFalse) {
                return false;
            }
            std::vector<ImWchar>& ranges =
                fallbacks_.try_emplace({stringOf(font, FC_FILE), indexOf(font)}, 1, 0)
                    .first->second;
            ranges.insert(ranges.begin(), 2, letter);
            return true;
        });
        return wanted_.empty();
    });
    wanted_.clear();
}

ImFont* Fonts::load(const Face& face, float size, const ImWchar* ranges, bool merge) {
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    ImFontConfig config;
    config.SizePixels = std::round(size);
    try {
        if (!files_.contains(face.file)) {
            files_.emplace(face.file, io::readFile(face.file));
        }
    } catch (const FileError&) {
        return merge ? nullptr : atlas.AddFontDefault(&config);
    }
    std::string& bytes = files_[face.file];
    config.FontDataOwnedByAtlas = false;
    config.FontNo = face.index;
    config.MergeMode = merge;
    config.OversampleH = 2;
    // Light text on a dark ground looks thin without it.
    config.RasterizerMultiply = 1.15F;
    return atlas.AddFontFromMemoryTTF(bytes.data(), static_cast<int>(bytes.size()),
                                      config.SizePixels, &config, ranges);
}

void Fonts::build(float scale) {
    // Latin-1, dashes and quotes, the ellipsis, arrows and infinity.
    static constexpr std::array<ImWchar, 11> latin{0x20,   0xff,   0x2013, 0x2022, 0x2026, 0x2026,
                                                   0x2190, 0x2193, 0x221e, 0x221e, 0};
    if (incomplete()) {
        findFallbacks();
    }
    const Face regular = match("Inter,sans-serif:weight=80");
    const Face strong = match("Inter,sans-serif:weight=180");
    const std::array<std::pair<Face, float>, 5> styles{{{regular, 16},
                                                        {strong, 16},
                                                        {regular, 14},
                                                        {match("DejaVu Sans Mono,monospace"), 14},
                                                        {strong, 24}}};
    ImGui::GetIO().Fonts->Clear();
    for (std::size_t i = 0; i < styles.size(); ++i) {
        const auto& [face, size] = styles.at(i);
        fonts_.at(i) = load(face, size * scale, latin.data(), false);
        for (const auto& [fallback, ranges] : fallbacks_) {
            load(fallback, size * scale, ranges.data(), true);
        }
    }
    ImGui::GetIO().Fonts->Build();
}

} // namespace txs::viewer::ui
