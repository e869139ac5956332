#include <numeric>

#include "fixture.hpp"
#include "gl/plumbing/pass.hpp"
#include "gl/plumbing/program.hpp"

namespace txs::test {
namespace {

// A yardstick that skipped any bytes would make every other pass look slow.
TEST_F(Gpu, TheCopyKernelMovesEveryByte) {
    constexpr int groups = 3;
    std::vector<std::uint32_t> words(std::size_t{groups} * 256 * 4);
    std::iota(words.begin(), words.end(), 1);
    const std::size_t bytes = words.size() * sizeof words[0];
    const gl::Buffer from = gl::createBuffer(bytes, words.data(), 0);
    const gl::Buffer to = gl::createBuffer(bytes, nullptr, 0);
    const gl::Program copy = gl::buildProgram({.compute = {"common/copy.comp"}});
    glUseProgram(copy.name());
    gl::Passes passes;
    passes.dispatch(
        {gl::buffer(gl::Access::Read, from.name()), gl::buffer(gl::Access::Write, to.name(), 1)},
        Size{groups, 1});
    passes.settle();
    std::vector<std::uint32_t> copied(words.size());
    glGetNamedBufferSubData(to.name(), 0, static_cast<GLsizeiptr>(bytes), copied.data());
    EXPECT_EQ(copied, words);
}

} // namespace
} // namespace txs::test
