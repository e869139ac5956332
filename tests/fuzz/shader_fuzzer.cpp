#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "dialects/description.hpp"
#include "dialects/expression.hpp"
#include "dialects/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace txs::dialects;
    std::string text(reinterpret_cast<const char*>(data), size);
    // The folder does not exist, so each include is marked as a fault.
    const std::string gathered = gather("no folder/a.fs", [&](const std::string&) { return text; });
    for (const std::string& source : {text, gathered}) {
        const auto shader = describe(source);
        if (shader->fault) {
            (void)shader->code.errorAt("a.fs", shader->fault->first, shader->fault->second);
            continue;
        }
        for (const PassEntry& pass : shader->passes) {
            evaluate(pass.width, [](std::string_view) { return 640.0; });
        }
        const auto consistent = [](const Input& input) {
            const std::size_t components = input.defaults.size();
            return components >= 1 && components <= 4 && input.low.size() == input.high.size() &&
                   (input.high.empty() || input.high.size() == components);
        };
        // Errors are placed by line, so no change may lose one.
        const bool keepsLines =
            !shader->code.vertex.text.empty() ||
            std::ranges::count(shader->code.main.text, '\n') >= std::ranges::count(source, '\n');
        if (!std::ranges::all_of(shader->inputs, consistent) || !keepsLines) {
            std::abort();
        }
    }
    return 0;
}
