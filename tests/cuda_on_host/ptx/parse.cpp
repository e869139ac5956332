// Reads PTX as Clang writes it. Whatever it does not know is an error, and is never passed over.

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "cuda/kernels/jobs.hpp"
#include "program.hpp"

namespace txs::on_host::ptx {
namespace {

const Forms& knownForms() {
    static const Forms& forms = *[] {
        auto* all = new Forms;
        addArithmetic(*all);
        addAccesses(*all);
        addExchanges(*all);
        return all;
    }();
    return forms;
}

/// Words, and single marks. Commas say nothing that the order does not.
class Tokens {
public:
    explicit Tokens(std::string_view text) : rest_(text) { take(); }

    [[nodiscard]] std::string_view peek() const { return next_; }
    /// Of the last that was taken.
    [[nodiscard]] unsigned line() const { return lineTaken_; }

    std::string_view take() {
        constexpr std::string_view ends = " \t\r\n,;:(){}[]<>@!+|";
        lineTaken_ = line_;
        while (!rest_.empty() && (ends.find(rest_[0]) < 5 || rest_.starts_with("//"))) {
            line_ += rest_[0] == '\n' ? 1U : 0U;
            rest_.remove_prefix(rest_[0] == '/' ? std::min(rest_.find('\n'), rest_.size()) : 1);
        }
        const std::string_view taken = next_;
        next_ = rest_.substr(0, std::max<std::size_t>(rest_.find_first_of(ends), 1));
        rest_.remove_prefix(next_.size());
        return taken;
    }

    bool skip(std::string_view token) { return next_ == token && !take().empty(); }

    void expect(std::string_view token) {
        if (!skip(token)) {
            fail(fmt::format("expected `{}`, and found `{}`", token, take()));
        }
    }

    std::uint64_t number() {
        const std::string_view word = take();
        const std::optional<std::uint64_t> value = numberIn(word);
        if (!value) {
            fail(fmt::format("`{}` is not a number", word));
        }
        return *value;
    }

    /// The bits of an integer, or of a float in hexadecimal.
    static std::optional<std::uint64_t> numberIn(std::string_view word) {
        const bool negative = word.starts_with('-');
        const bool hex = word.starts_with("0f") || word.starts_with("0d") || word.starts_with("0x");
        word = word.substr(negative ? 1 : hex ? 2 : 0);
        word.remove_suffix(word.ends_with('U') ? 1 : 0);
        std::uint64_t value = 0;
        const auto [end, error] = std::from_chars(word.begin(), word.end(), value, hex ? 16 : 10);
        return error == std::errc{} && end == word.end()
                   ? std::optional(negative ? 0 - value : value)
                   : std::nullopt;
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw std::runtime_error(fmt::format("at line {} of the PTX, {}", line(), cause));
    }

private:
    std::string_view rest_, next_;
    unsigned line_ = 1;
    unsigned lineTaken_ = 1;
};

struct Variable {
    std::string_view name;
    std::size_t alignment, bytes;
};

/// Such as `.align 8 .b8 name[80]`.
Variable readVariable(Tokens& tokens) {
    tokens.expect(".align");
    const std::size_t alignment = tokens.number();
    tokens.expect(".b8");
    const std::string_view name = tokens.take();
    tokens.expect("[");
    const std::size_t bytes = tokens.number();
    tokens.expect("]");
    return {name, alignment, bytes};
}

class EntryReader {
public:
    explicit EntryReader(Tokens& tokens) : tokens_(tokens) {
        names_ = {{"%tid.x", threadIndex},
                  {"%ctaid.x", blockIndex},
                  {"%nctaid.x", gridBlocks},
                  {"%ntid.x", constant(cuda::blockThreads)}};
    }

    Program read() {
        program_.name = tokens_.take();
        tokens_.expect("(");
        tokens_.expect(".param");
        const Variable job = readVariable(tokens_);
        program_.jobBytes = job.bytes;
        names_[job.name] = constant(0);
        tokens_.expect(")");
        while (tokens_.skip(".maxntid") || tokens_.skip(".minnctapersm")) {
            while (Tokens::numberIn(tokens_.peek())) {
                tokens_.take();
            }
        }
        tokens_.expect("{");
        program_.runs.emplace_back();
        for (int depth = 1; depth > 0;) {
            if (tokens_.peek() == "{" || tokens_.peek() == "}") {
                depth += tokens_.take() == "{" ? 1 : -1;
            } else {
                readStatement();
            }
        }
        program_.runs.back().last.form.role = Role::Return;
        for (const auto& [run, label] : branches_) {
            if (!labels_.contains(label)) {
                tokens_.fail(fmt::format("{} has no label `{}`", program_.name, label));
            }
            program_.runs[run].target = labels_.at(label);
        }
        rankRuns(program_.runs);
        return std::move(program_);
    }

private:
    unsigned constant(std::uint64_t value) {
        const auto [entry, isNew] = program_.constants.emplace(value, program_.registers);
        program_.registers += isNew ? 1 : 0;
        return entry->second;
    }

    unsigned operand() {
        const std::string_view word = tokens_.take();
        if (const std::optional<std::uint64_t> value = Tokens::numberIn(word)) {
            return constant(*value);
        }
        if (!names_.contains(word)) {
            if (!declared_.contains(word) &&
                !declared_.contains(word.substr(0, word.find_last_not_of("0123456789") + 1))) {
                tokens_.fail(fmt::format("`{}` is an unknown operand", word));
            }
            names_[word] = program_.registers++;
        }
        return names_.at(word);
    }

    void readStatement() {
        if (tokens_.skip(".reg")) {
            for (tokens_.take(); !tokens_.peek().empty() && tokens_.peek() != ";";) {
                declared_.insert(tokens_.take());
            }
        } else if (tokens_.skip(".shared")) {
            const Variable variable = readVariable(tokens_);
            // It is aligned no better than it asks to be.
            const std::size_t pair = 2 * variable.alignment;
            const std::size_t start =
                divideRoundingUp(program_.sharedBytes, pair) * pair + variable.alignment;
            names_[variable.name] = constant(start);
            program_.sharedBytes = start + variable.bytes;
        } else if (tokens_.skip(".local")) {
            const Variable variable = readVariable(tokens_);
            names_[variable.name] = constant(program_.localBytes);
            program_.localBytes += divideRoundingUp(variable.bytes, 16) * 16;
        } else if (tokens_.skip(".pragma")) {
            tokens_.take();
        } else {
            readLabelOrInstruction();
            return;
        }
        tokens_.expect(";");
    }

    void readLabelOrInstruction() {
        Instruction instruction;
        if (tokens_.skip("@")) {
            instruction.guardInverted = tokens_.skip("!");
            instruction.guard = operand();
        }
        const std::string_view word = tokens_.take();
        instruction.line = tokens_.line();
        if (tokens_.skip(":")) {
            startRun();
            labels_[word] = program_.runs.size() - 1;
            return;
        }
        instruction.form = formOf(word);
        if (instruction.form.role == Role::Branch) {
            branches_.emplace_back(program_.runs.size() - 1, tokens_.take());
        }
        readOperands(instruction, word);
        append(instruction);
    }

    [[nodiscard]] const Form& formOf(std::string_view opcode) const {
        const auto found = knownForms().find(opcode);
        if (found == knownForms().end()) {
            tokens_.fail(fmt::format("`{}` is an unknown instruction; add it to the interpreter in "
                                     "tests/cuda_on_host/ptx",
                                     opcode));
        }
        return found->second;
    }

    void readOperands(Instruction& instruction, std::string_view opcode) {
        unsigned count = 0;
        while (!tokens_.skip(";")) {
            if (tokens_.skip("{") && opcode.starts_with("mov.")) {
                instruction.form = formOf(std::string(opcode) + (count == 0 ? " unpack" : " pack"));
            }
            const bool isAddress = tokens_.skip("[");
            instruction.operands.at(std::min(count++, 4U)) = operand();
            if (isAddress) {
                instruction.offset =
                    tokens_.skip("+") ? static_cast<std::int64_t>(tokens_.number()) : 0;
                tokens_.expect("]");
            }
            tokens_.skip("}");
        }
        if (count != instruction.form.operands) {
            tokens_.fail(fmt::format("`{}` is known with {} operands, and has {}", opcode,
                                     instruction.form.operands, count));
        }
    }

    void startRun() {
        if (!program_.runs.back().body.empty()) {
            program_.runs.emplace_back();
        }
    }

    void append(const Instruction& instruction) {
        const Role role = instruction.form.role;
        if (role == Role::Barrier &&
            (instruction.guard != unguarded || instruction.operands[0] != constant(0))) {
            tokens_.fail("only barrier 0 is known, with no guard");
        }
        if (role == Role::Barrier || role == Role::Exchange) {
            startRun();
        }
        Run& run = program_.runs.back();
        // Most plain jumps only join what the compiler laid out apart.
        const bool jump = role == Role::Branch && instruction.guard == unguarded;
        run.counted += role == Role::Copy || jump ? 0 : 1;
        if (role == Role::Branch || role == Role::Return) {
            run.last = instruction;
            program_.runs.emplace_back();
        } else {
            run.body.push_back(instruction);
        }
    }

    Tokens& tokens_;
    Program program_;
    std::set<std::string_view> declared_;
    std::map<std::string_view, unsigned> names_;
    std::map<std::string_view, std::size_t> labels_;
    std::vector<std::pair<std::size_t, std::string_view>> branches_;
};

} // namespace

std::vector<Program> parse(std::string_view text) {
    Tokens tokens(text);
    std::vector<Program> programs;
    while (!tokens.peek().empty()) {
        if (tokens.skip(".version") || tokens.skip(".target") || tokens.skip(".address_size")) {
            tokens.take();
        } else {
            tokens.expect(".visible");
            tokens.expect(".entry");
            programs.push_back(EntryReader(tokens).read());
        }
    }
    return programs;
}

} // namespace txs::on_host::ptx
