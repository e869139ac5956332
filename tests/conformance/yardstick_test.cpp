#include "devices.hpp"
#include "gl/plumbing/program.hpp"

namespace txs::test {
namespace {

// Only scripts/bench runs this shader, and checks its sums. This keeps it building in between.
TEST(TextbookReduction, Compiles) {
    requireGlContext();
    EXPECT_NO_THROW(gl::buildProgram({.compute = {"bench/textbook.comp"}}));
}

} // namespace
} // namespace txs::test
