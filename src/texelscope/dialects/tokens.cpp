#include "dialects/tokens.hpp"

#include <algorithm>
#include <optional>

#include "dialects/expression.hpp"

namespace txs::dialects {
namespace {

constexpr std::string_view blankLetters = " \t\r\n\f\v\\";

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool isInWord(char letter) {
    return isDigit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z');
}

std::size_t lengthOfToken(std::string_view text) {
    if (!isDigit(text[0]) && !(text.size() > 1 && text[0] == '.' && isDigit(text[1]))) {
        return std::max<std::size_t>(leadingWord(text).size(), 1);
    }
    std::size_t end = 1;
    while (end < text.size() && (isInWord(text[end]) || text[end] == '.' ||
                                 ((text[end] == '-' || text[end] == '+') &&
                                  (text[end - 1] == 'e' || text[end - 1] == 'E')))) {
        ++end;
    }
    return end;
}

/// Follows #if and its kin. Both branches of a condition that it cannot judge are live.
class Branches {
public:
    [[nodiscard]] bool live() const { return open_.empty() || open_.back().live; }

    void follow(const Directive& directive) {
        const std::string_view name = directive.name;
        const std::string_view word = leadingWord(directive.rest);
        if (isOneOf(name, {"if", "ifdef", "ifndef"})) {
            open_.push_back({.taken = !live()});
            enter(name == "if" ? judge(directive.rest)
                               : std::optional(macros_.contains(word) == (name == "ifdef")));
        } else if (isOneOf(name, {"elif", "else"}) && !open_.empty()) {
            enter(name == "else" ? std::optional(true) : judge(directive.rest));
        } else if (name == "endif" && !open_.empty()) {
            open_.pop_back();
        } else if (name == "define" && live()) {
            macros_[word] = directive.rest.substr(word.size());
        } else if (name == "undef" && live()) {
            macros_.erase(word);
        } else if (name == "version") {
            macros_["__VERSION__"] = word;
        }
    }

private:
    struct Branch {
        bool taken = false;
        bool live = false;
    };

    void enter(std::optional<bool> holds) {
        Branch& branch = open_.back();
        branch.live = !branch.taken && holds.value_or(true);
        branch.taken = branch.taken || holds.value_or(false);
    }

    std::optional<bool> judge(std::string_view condition) {
        std::string plain;
        for (std::size_t at = 0; (at = condition.find("defined")) != std::string_view::npos;) {
            plain += condition.substr(0, at);
            condition = trimmed(condition.substr(at + std::string_view("defined").size()));
            if (condition.starts_with('(')) {
                plain += '(';
                condition = trimmed(condition.substr(1));
            }
            const std::string_view word = leadingWord(condition);
            plain += macros_.contains(word) ? '1' : '0';
            condition.remove_prefix(word.size());
        }
        lookUpsLeft_ = 32;
        const std::optional<double> value = valueOf(plain.append(condition));
        return value ? std::optional(*value != 0) : std::nullopt;
    }

    std::optional<double> valueOf(std::string_view text) {
        constexpr std::size_t longest = 1000;
        if (text.size() > longest) {
            return std::nullopt;
        }
        return evaluate(text, [this](std::string_view name) -> std::optional<double> {
            const auto macro = macros_.find(name);
            if (macro == macros_.end()) {
                return 0;
            }
            return --lookUpsLeft_ > 0 ? valueOf(macro->second) : std::nullopt;
        });
    }

    std::vector<Branch> open_;
    std::map<std::string_view, std::string_view> macros_{{"__VERSION__", "450"}};
    int lookUpsLeft_ = 0;
};

} // namespace

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blankLetters), text.size()));
    return text.substr(0, text.find_last_not_of(blankLetters) + 1);
}

std::string_view leadingWord(std::string_view text) {
    return {text.begin(), std::ranges::find_if_not(text, isInWord)};
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lower;
}

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

std::string withPlainLineEnds(std::string_view text) {
    std::string plain;
    plain.reserve(text.size() + 1);
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text.substr(at, 2) != "\r\n") {
            plain += text[at] == '\r' ? '\n' : text[at] == '\0' ? ' ' : text[at];
        }
    }
    return plain.ends_with('\n') ? plain : plain + '\n';
}

std::string withoutComments(std::string_view text) {
    std::string code(text);
    for (std::size_t at = 0; (at = code.find('/', at)) != std::string::npos; ++at) {
        std::size_t end = at;
        if (code.compare(at, 2, "//") == 0) {
            end = std::min(code.find('\n', at), code.size());
        } else if (code.compare(at, 2, "/*") == 0) {
            end = std::min(code.find("*/", at + 2), code.size() - 2) + 2;
        }
        for (std::size_t index = at; index < end; ++index) {
            code[index] = code[index] == '\n' ? '\n' : ' ';
        }
    }
    return code;
}

bool Token::isWord() const {
    return !text.empty() && isInWord(text[0]) && !isDigit(text[0]);
}

Tokens::Tokens(std::string_view text) : original_(text), text_(withoutComments(text)) {
    Branches branches;
    std::size_t number = 1;
    for (std::string_view rest = text_; !rest.empty();) {
        std::size_t end = rest.find('\n');
        const bool isDirective = trimmed(rest.substr(0, end)).starts_with('#');
        while (isDirective && end != std::string_view::npos && rest[end - 1] == '\\') {
            end = rest.find('\n', end + 1);
        }
        const std::string_view line = rest.substr(0, end);
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (isDirective) {
            const std::string_view words = trimmed(trimmed(line).substr(1));
            const std::string_view name = leadingWord(words);
            directives_.push_back(
                {name, trimmed(words.substr(name.size())), line, number, branches.live()});
            split(directives_.back().rest, number, false, branches.live() && name == "define");
            branches.follow(directives_.back());
        } else {
            split(line, number, branches.live(), branches.live());
        }
        number += 1 + static_cast<std::size_t>(std::ranges::count(line, '\n'));
    }
    closers_.assign(code_.size(), code_.size());
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < code_.size(); ++index) {
        if (isOneOf(code_[index].text, {"(", "[", "{"})) {
            open.push_back(index);
        } else if (isOneOf(code_[index].text, {")", "]", "}"}) && !open.empty()) {
            closers_[open.back()] = index;
            open.pop_back();
        }
    }
}

void Tokens::split(std::string_view text, std::size_t line, bool inCode, bool counted) {
    while (!(text = trimmed(text)).empty()) {
        const Token token{text.substr(0, lengthOfToken(text)), line};
        text.remove_prefix(token.text.size());
        all_.push_back(token);
        if (inCode) {
            code_.push_back(token);
        }
        if (counted && token.isWord()) {
            ++counts_[token.text];
        }
    }
}

const Token& Tokens::at(std::size_t index) const {
    static const Token none;
    return index < code_.size() ? code_[index] : none;
}

std::size_t Tokens::count(std::string_view word) const {
    const auto found = counts_.find(word);
    return found != counts_.end() ? found->second : 0;
}

bool Tokens::hasAny(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [this](std::string_view word) { return count(word) > 0; });
}

std::size_t Tokens::closing(std::size_t open) const {
    return open < closers_.size() ? closers_[open] : code_.size();
}

std::string_view Tokens::commentAfter(const Token& token) const {
    constexpr std::size_t farthest = 1000;
    std::string_view line =
        original_.substr(static_cast<std::size_t>(token.text.data() - text_.data()), farthest);
    line = line.substr(0, line.find('\n'));
    const std::size_t slashes = line.find("//");
    return slashes == std::string_view::npos ? "" : trimmed(line.substr(slashes + 2));
}

std::string_view Tokens::between(const Token& first, const Token& last) {
    return {first.text.begin(), last.text.end()};
}

void Tokens::replace(std::string_view part, std::string text) {
    changes_.push_back({part, std::move(text)});
}

void Tokens::insertAfter(const Token& token, std::string text) {
    replace(token.text.substr(token.text.size()), std::move(text));
}

std::string Tokens::changed() const {
    std::vector<Change> changes = changes_;
    std::ranges::stable_sort(changes, {}, [](const Change& change) {
        return std::pair(change.part.data(), !change.part.empty());
    });
    std::string text;
    const char* done = text_.data();
    for (const Change& change : changes) {
        if (change.part.data() >= done) {
            text.append(done, change.part.data()).append(change.text);
            text.append(static_cast<std::size_t>(std::ranges::count(change.part, '\n')), '\n');
            done = change.part.data() + change.part.size();
        }
    }
    return text.append(done, text_.data() + text_.size());
}

} // namespace txs::dialects
