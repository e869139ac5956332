#include "dialects/files.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <vector>

#include <fmt/format.h>

#include "core/error.hpp"
#include "dialects/isf_header.hpp"
#include "dialects/tokens.hpp"

namespace txs::dialects {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

/// With no letter that would end a mark or start a comment in it.
std::string inMark(std::string text) {
    std::ranges::replace_if(
        text,
        [](char letter) { return std::string_view("\r\n\\*").find(letter) != std::string::npos; },
        '?');
    return text;
}

void requireSmall(const std::string& path) {
    std::error_code problem;
    if (const auto bytes = fs::file_size(path, problem); !problem && bytes > mostShaderBytes) {
        throw FileError(path, "it is past the limit of 4 MiB for a shader");
    }
}

class Gatherer {
public:
    Gatherer(const std::string& shader, const ReadText& read) : shader_(shader), read_(read) {}

    std::string whole() {
        requireSmall(shader_);
        const std::string own = read_(shader_);
        if (own.empty()) {
            return {};
        }
        open_.push_back(resolved(shader_));
        add(own, "");
        if (!isfHeaderOf(own).empty()) {
            addVertexShader();
        }
        // A file with nothing to put in place stays as it is.
        return changed_ ? text_ : own;
    }

private:
    void addVertexShader() {
        for (const char* extension : {".vs", ".vert"}) {
            const fs::path path = fs::path(shader_).replace_extension(extension);
            if (std::error_code ignored; fs::exists(path, ignored)) {
                text_ += fmt::format("#pragma {}\n", vertexMark);
                once_.clear();
                include(path.filename().string(), "", 0);
                return;
            }
        }
    }

    /// `name` is from the shader's folder.
    void add(std::string_view given, const std::string& name) {
        const std::string text = withPlainLineEnds(given);
        const std::string code = withoutComments(text);
        for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
            const std::size_t length = text.find('\n', start) + 1 - start;
            const std::string_view written = std::string_view(text).substr(start, length);
            const std::string_view line = trimmed(std::string_view(code).substr(start, length));
            start += length;
            const std::string_view words = line.starts_with('#') ? trimmed(line.substr(1)) : "";
            const std::string_view directive = leadingWord(words);
            const std::string_view rest = trimmed(words.substr(directive.size()));
            if (directive == "include") {
                const bool quoted = rest.size() > 2 && (rest[0] == '"' || rest[0] == '<');
                const std::string wanted(quoted ? rest.substr(1, rest.size() - 2) : "");
                include(wanted, name, number);
                text_ += fmt::format("#line {} \"{}\"\n", number + 1, inMark(name));
            } else if (directive == "line" || (directive == "pragma" && rest == "once")) {
                // An error names the line where the author will find it.
                if (directive == "pragma") {
                    once_.insert(open_.back());
                }
                text_ += '\n';
                changed_ = true;
            } else {
                text_ += written;
            }
        }
    }

    void include(const std::string& wanted, const std::string& from, std::size_t line) {
        constexpr std::size_t mostIncludes = 1000;
        constexpr std::size_t deepest = 64;
        changed_ = true;
        try {
            if (wanted.empty()) {
                throw Error("write #include \"FILE\"");
            }
            const std::string name =
                (fs::path(from).parent_path() / wanted).lexically_normal().string();
            const std::string path = besideShader(shader_, name);
            const fs::path real = resolved(path);
            if (once_.contains(real)) {
                return;
            }
            if (std::ranges::count(open_, real) > 0) {
                throw Error(fmt::format("{} includes itself, directly or through other files; "
                                        "break the loop",
                                        name));
            }
            if (++includes_ > mostIncludes || open_.size() > deepest ||
                text_.size() > mostShaderBytes) {
                throw Error("the includes are past the limit of 1000 files, 64 deep and 4 MiB");
            }
            requireSmall(path);
            const std::string text = read_(path);
            text_ += fmt::format("#line 1 \"{}\"\n", inMark(name));
            open_.push_back(real);
            add(text, name);
            open_.pop_back();
        } catch (const Error& error) {
            text_ += fmt::format("#line {} \"{}\"\n#pragma {} {}\n", line, inMark(from), faultMark,
                                 inMark(error.what()));
        }
    }

    const std::string& shader_;
    const ReadText& read_;
    std::string text_;
    bool changed_ = false;
    std::vector<fs::path> open_;
    std::set<fs::path> once_;
    std::size_t includes_ = 0;
};

} // namespace

std::string gather(const std::string& path, const ReadText& read) {
    return Gatherer(path, read).whole();
}

std::string besideShader(const std::string& shader, const std::string& name) {
    const fs::path folder = fs::path(shader).parent_path();
    const fs::path path = folder / name;
    const fs::path inside = resolved(path).lexically_relative(resolved(folder / "."));
    if (inside.empty() || *inside.begin() == "..") {
        throw Error(fmt::format("{} is outside the shader's folder; copy it there", name));
    }
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
        throw Error(fmt::format("there is no file {} in the shader's folder", name));
    }
    return path.string();
}

bool isShaderPath(std::string_view path) {
    return isOneOf(lowerCase(fs::path(path).extension().string()),
                   {".glsl", ".fs", ".frag", ".comp", ".fsh"});
}

} // namespace txs::dialects
