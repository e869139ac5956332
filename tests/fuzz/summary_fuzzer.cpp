#include <cstdlib>

#include "engine/summary/summary_state.hpp"

namespace {

bool readsBack(const txs::engine::SummaryState& state) try {
    return txs::engine::parseSummaryState(toText(state)) == state;
} catch (const txs::Error&) {
    return false;
}

} // namespace

/// A state that is accepted prints, adds up, and reads back the same once it is written.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace txs::engine;
    try {
        const SummaryState state = parseSummaryState({reinterpret_cast<const char*>(data), size});
        if (!readsBack(state)) {
            std::abort();
        }
        summaryTable(state.summary + state.summary, {.ddof = 1});
        SummaryState(state).add(state);
    } catch (const txs::Error&) {
        return 0;
    }
    return 0;
}
