#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Controls must be known with no GL context, so shaders are read here, as far as that needs.
// Whatever is not understood is left for the driver's compiler to judge.

namespace txs::dialects {

/// A mistake at a line of the text that was being read, or at none.
struct Mistake {
    std::size_t line = 0;
    std::string cause{};
};

std::string_view trimmed(std::string_view text);
/// The letters, digits and underscores that it starts with.
std::string_view leadingWord(std::string_view text);
std::string lowerCase(std::string_view text);
bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words);
/// With \n at the end of each line, the last too.
std::string withPlainLineEnds(std::string_view text);
/// The same text, with spaces in place of its comments.
std::string withoutComments(std::string_view text);

/// A word, a number or one sign.
struct Token {
    std::string_view text{};
    std::size_t line = 0;

    [[nodiscard]] bool isWord() const;
    bool operator==(std::string_view other) const { return text == other; }
};

struct Directive {
    /// Such as "define".
    std::string_view name{};
    std::string_view rest{};
    std::string_view whole{};
    std::size_t line = 0;
    /// No #if leaves it out.
    bool live = true;
};

/// One stage's text in pieces, and the changes that are to be made to it.
class Tokens {
public:
    /// The text has plain line ends, and outlives this.
    explicit Tokens(std::string_view text);
    Tokens(const Tokens&) = delete;
    Tokens& operator=(const Tokens&) = delete;

    /// Outside directives, and less what an #if leaves out.
    [[nodiscard]] std::span<const Token> code() const { return code_; }
    /// Those of directives and of dead branches too.
    [[nodiscard]] std::span<const Token> all() const { return all_; }
    [[nodiscard]] std::span<const Directive> directives() const { return directives_; }
    /// Past either end, an empty one.
    [[nodiscard]] const Token& at(std::size_t index) const;

    /// How often the code and its macros have the word.
    [[nodiscard]] std::size_t count(std::string_view word) const;
    [[nodiscard]] bool hasAny(std::initializer_list<std::string_view> words) const;
    /// The index of the bracket that closes this one, or else the size of the code.
    [[nodiscard]] std::size_t closing(std::size_t open) const;
    /// What follows `//` on the token's line.
    [[nodiscard]] std::string_view commentAfter(const Token& token) const;
    /// From the start of one to the end of the other.
    [[nodiscard]] static std::string_view between(const Token& first, const Token& last);

    /// `part` lies in a token or a directive, or spans some. Its line breaks stay. Of two changes
    /// that overlap, the one that starts first is made or, if they tie, the earlier.
    void replace(std::string_view part, std::string text);
    void insertAfter(const Token& token, std::string text);
    /// With the changes, and no comments.
    [[nodiscard]] std::string changed() const;

private:
    void split(std::string_view text, std::size_t line, bool inCode, bool counted);

    struct Change {
        std::string_view part;
        std::string text;
    };

    std::string_view original_;
    std::string text_;
    std::vector<Token> code_;
    std::vector<Token> all_;
    std::vector<Directive> directives_;
    std::vector<std::size_t> closers_;
    std::map<std::string_view, std::size_t> counts_;
    std::vector<Change> changes_;
};

} // namespace txs::dialects
