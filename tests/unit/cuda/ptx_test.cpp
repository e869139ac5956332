// The interpreter of PTX finds what it is there to find.

#include <cstdlib>
#include <numeric>

#include "cuda/operations.hpp"
#include "stand_in.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class Ptx : public StandIn {
protected:
    void SetUp() override {
        StandIn::SetUp();
        setenv("CUDA_ON_HOST_RUN", "ptx", 1);
        words = {reinterpret_cast<std::uint32_t*>(newBytes(4096)), 1024};
    }
    void TearDown() override {
        unsetenv("CUDA_ON_HOST_RUN");
        StandIn::TearDown();
    }

    /// The cause of the failure, or nothing. A context that has failed is started afresh.
    std::string outcome(const std::string& text, const char* kernel, void* job, unsigned blocks) {
        CUmodule module = nullptr;
        CUfunction function = nullptr;
        CUresult result = driver().cuModuleLoadData(&module, text.c_str());
        if (result == CUDA_SUCCESS) {
            must(driver().cuModuleGetFunction(&function, module, kernel));
            must(driver().cuLaunchKernel(function, blocks, 1, 1, 256, 1, 1, 0, nullptr, &job,
                                         nullptr));
            result = driver().cuCtxSynchronize();
        }
        if (result == CUDA_SUCCESS) {
            return {};
        }
        const char* cause = nullptr;
        driver().cuGetErrorString(result, &cause);
        TearDown();
        SetUp();
        return cause;
    }

    /// %r0 is the thread, %rd0 the address of `words`, %rd1 that of the thread's word there, and
    /// %rd2 that of its word in shared memory. The body starts at line 10.
    std::string outcome(const std::string& body, unsigned blocks = 1) {
        void* job = words.data();
        return outcome(R"(.version 6.3
            .visible .entry trial(.param .align 8 .b8 job[8]) {
            .reg .pred %p<9>; .reg .b32 %r<9>; .reg .b64 %rd<9>;
            .shared .align 4 .b8 memory[1024];
            mov.u32 %r0, %tid.x;
            ld.param.u64 %rd0, [job];
            mul.wide.u32 %rd3, %r0, 4;
            add.s64 %rd1, %rd0, %rd3;
            mov.u64 %rd4, memory; add.s64 %rd2, %rd4, %rd3;
            )" + body + "\nret; }",
                       "trial", &job, blocks);
    }

    std::span<std::uint32_t> words;
};

TEST_F(Ptx, FindsAMissingBarrier) {
    const auto reversing = [](const std::string& between) {
        return "st.shared.u32 [%rd2], %r0;" + between + R"(
            sub.s64 %rd5, %rd4, %rd3;
            ld.shared.u32 %r1, [%rd5+1020];
            st.global.u32 [%rd1], %r1;)";
    };
    ASSERT_EQ(outcome(reversing("bar.sync 0;")), "");
    for (std::uint32_t thread = 0; thread < 256; ++thread) {
        EXPECT_EQ(words[thread], 255 - thread);
    }
    EXPECT_THAT(outcome(reversing("")), testing::AllOf(testing::StartsWith("trial, at line 12 "),
                                                       HasSubstr("a race in shared memory")));
}

TEST_F(Ptx, FindsTheRaceInOneOfOurKernelsWithoutItsBarriers) {
    const std::string whole = slurp(buildPath("src/texelscope/cuda/ptx/kernels.ptx"));
    std::string stripped = whole;
    for (std::size_t at = 0; (at = stripped.find("bar.sync", at)) != std::string::npos; at += 8) {
        stripped.replace(at, 2, "//");
    }
    const auto sum = [&](const std::string& text) {
        std::iota(words.begin(), words.end(), 0U);
        const cuda::View view = cuda::packedView(reinterpret_cast<cuda::Byte*>(words.data()),
                                                 {400, 1, 1, SampleType::U16});
        cuda::FramesJob job{view, {&words[512], cuda::Form::Sum}, 1, 1, cuda::blockThreads};
        return outcome(text, "sumU16", &job, 1);
    };
    ASSERT_EQ(sum(whole), "");
    EXPECT_EQ(words[514], 199U * 200 / 2);
    EXPECT_THAT(sum(stripped), HasSubstr("a race in shared memory"));
}

TEST_F(Ptx, TellsRacesFromSharing) {
    const std::string cleared = "st.shared.u32 [%rd2], 0; bar.sync 0;";
    const std::string ownByte = "cvt.u64.u32 %rd5, %r0; add.s64 %rd5, %rd5, %rd4;";
    const std::string lastOnly = "setp.eq.u32 %p0, %r0, 255; @%p0 ";
    const std::string soundBodies[]{
        cleared + "ld.shared.u32 %r1, [%rd4];", cleared + "atom.shared.or.b32 %r1, [%rd4], %r0;",
        ownByte + "st.shared.u8 [%rd5], %r0; ld.shared.u8 %r1, [%rd5];",
        "st.global.u32 [%rd1], 1; bar.sync 0; ld.global.u32 %r1, [%rd1+4];"};
    for (const std::string& sound : soundBodies) {
        EXPECT_EQ(outcome(sound), "") << sound;
    }
    const std::string racyBodies[]{
        cleared + "st.shared.u32 [%rd4], %r0;",
        cleared + "ld.shared.u32 %r1, [%rd4];" + lastOnly + "st.shared.u8 [%rd4+3], 1;",
        cleared + "atom.shared.or.b32 %r1, [%rd4], 1;" + lastOnly + "ld.shared.u32 %r1, [%rd4];",
        cleared + "cvta.shared.u64 %rd5, %rd4; st.u32 [%rd5], %r0;",
        "st.global.u32 [%rd1], 1; ld.global.u32 %r1, [%rd1+4];"};
    for (const std::string& racy : racyBodies) {
        EXPECT_THAT(outcome(racy), HasSubstr("with no barrier since")) << racy;
    }
    EXPECT_THAT(outcome("ld.shared.u32 %r1, [%rd2];"), HasSubstr("never written"));
    EXPECT_THAT(outcome("st.global.u32 [%rd1], 1; bar.sync 0;", 2), HasSubstr("another block"));
    ASSERT_EQ(outcome("atom.global.add.u32 %r1, [%rd0], %r0;", 3), "");
    EXPECT_EQ(words[0], 3U * 255 * 256 / 2);
}

TEST_F(Ptx, FindsAddressesThatACardWouldFaultOn) {
    EXPECT_THAT(outcome("ld.global.u32 %r1, [%rd1+2];"), HasSubstr("not a multiple of 4"));
    EXPECT_THAT(outcome("ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%rd0+8];"),
                HasSubstr("not a multiple of 16"));
    EXPECT_THAT(outcome("st.shared.u64 [%rd4], %rd0;"), HasSubstr("not a multiple of 8"));
    EXPECT_THAT(outcome("st.shared.u32 [%rd2+4], 0;"), HasSubstr("past shared memory"));
    EXPECT_THAT(outcome("ld.global.u32 %r1, [%rd1+3076];"),
                HasSubstr("thread 255 of block 0: the address is in no allocation"));
    EXPECT_THAT(outcome("ld.param.u32 %r1, [job+8];"), HasSubstr("past the job"));
}

TEST_F(Ptx, FindsThreadsThatMissABarrierOrAShuffle) {
    const auto skipping = [](const std::string& threads, const std::string& step) {
        return "setp.lt.u32 %p0, %r0, " + threads + "; @%p0 bra past;" + step + " past:";
    };
    EXPECT_THAT(outcome(skipping("5", "bar.sync 0;")), HasSubstr("never comes"));
    EXPECT_THAT(outcome(skipping("32", "bar.sync 0;")), HasSubstr("not every warp"));
    EXPECT_THAT(outcome(skipping("32", "bar.sync 0;") + "bar.sync 0;"),
                HasSubstr("not every warp"));
    const std::string shuffle = "shfl.sync.down.b32 %r1, %r0, 1, 31, -1;";
    EXPECT_THAT(outcome(skipping("5", shuffle)), HasSubstr("never comes"));
    EXPECT_EQ(outcome(skipping("32", shuffle)), "");
}

TEST_F(Ptx, RefusesWhatItDoesNotKnow) {
    EXPECT_THAT(outcome("sin.approx.f32 %r1, %r0;"),
                HasSubstr("line 10 of the PTX, `sin.approx.f32` is an unknown instruction"));
    EXPECT_THAT(outcome("add.sat.s32 %r1, %r0, 1;"), HasSubstr("unknown instruction"));
    EXPECT_THAT(outcome(".const .align 4 .b8 table[8];"), HasSubstr("`.const` is an unknown"));
    EXPECT_THAT(outcome("mov.u32 %r1, %clock;"), HasSubstr("`%clock` is an unknown operand"));
    EXPECT_THAT(outcome("add.s32 %r1, %r0;"), HasSubstr("3 operands"));
    EXPECT_THAT(outcome("bra nowhere;"), HasSubstr("no label"));
}

// Those that the kernels do not use yet, and the corners of some that they do.
TEST_F(Ptx, ComputesAsTheInstructionSetSays) {
    const std::pair<std::string, std::uint32_t> cases[]{
        {"shl.b32 %r1, 1, 32;", 0},
        {"shr.s32 %r1, -8, 40;", ~0U},
        {"bfe.s32 %r1, 0xF00, 8, 4;", ~0U},
        {"bfe.u32 %r1, -1, 28, 8;", 15},
        {"bfi.b32 %r1, 0xAB, -1, 8, 8;", 0xFFFFABFF},
        {"prmt.b32 %r1, 0x33221180, 0x77665544, 0x8417;", 0xFF441177},
        {"brev.b32 %r1, 6;", 0x60000000},
        {"shf.l.wrap.b32 %r1, 0x80000000, 1, 33;", 3},
        {"shf.r.clamp.b32 %r1, 5, 9, 33;", 9},
        {"mul.hi.s32 %r1, -2, 0x40000001;", ~0U},
        {"rem.s32 %r1, -7, 3;", ~0U},
        {"abs.s32 %r1, -7;", 7},
        {"add.cc.u32 %r2, -1, 1; addc.cc.u32 %r2, -1, 0; addc.u32 %r1, 5, 6;", 12},
        {"sub.cc.s64 %rd5, 0, 1; subc.s32 %r1, 9, 3;", 5},
        {"sub.cc.s64 %rd5, 0, 1; subc.cc.s64 %rd5, 4, 3; subc.s32 %r1, 9, 3;", 6},
        {"cvt.s32.s8 %r1, 0x180;", 0xFFFFFF80},
        {"cvt.rni.s32.f32 %r1, 0f40200000;", 2},
        {"cvt.rpi.u32.f32 %r1, 0f40200000;", 3},
        {"cvt.rzi.u8.f32 %r1, 0f43960000;", 255},
        {"cvt.rzi.s32.f32 %r1, 0f7FC00000;", 0},
        {"fma.rn.f32 %r1, 0f3F800001, 0f3F800001, 0fBF800002;", 0x28800000},
        {"min.f32 %r1, 0f7FC00000, 0f3F800000;", 0x3F800000},
        {"setp.ne.f32 %p0, 0f7FC00000, 0f00000000; selp.u32 %r1, 1, 0, %p0;", 0},
        {"mov.b64 %rd5, {3, 4}; { .reg .b32 low; mov.b64 {low, %r1}, %rd5; }", 4},
        {"shfl.sync.up.b32 %r1, %r0, 2, 0, -1;", 35},
        {"shfl.sync.bfly.b32 %r1, %r0, 3, 31, -1;", 38},
        {"shfl.sync.idx.b32 %r1, %r0, 9, 31, -1;", 41},
        {"shfl.sync.down.b32 %r1, %r0, 27, 31, -1;", 37},
        {"setp.eq.u32 %p0, %r0, 40; vote.sync.any.pred %p1, %p0, -1; selp.u32 %r1, 1, 0, %p1;", 1},
        {"st.global.u32 [%rd1], 7; atom.global.cas.b32 %r1, [%rd1], 7, 9; ld.u32 %r1, [%rd1];", 9}};
    for (const auto& [code, expected] : cases) {
        ASSERT_EQ(outcome(code + "st.global.u32 [%rd1], %r1;"), "") << code;
        EXPECT_EQ(words[37], expected) << code;
    }
}

TEST_F(Ptx, CountsEachInstructionOnceForAWarpWhoseLanesMeetAgain) {
    const auto counted = [&](const std::string& body) {
        const std::size_t before = counts().warpInstructions;
        EXPECT_EQ(outcome(body), "");
        return (counts().warpInstructions - before) / 8;
    };
    const std::size_t none = counted("");
    EXPECT_EQ(none, 5U);
    // A lane takes 1 to 4 turns, and the end of the loop lies before it, as Clang may put it.
    EXPECT_EQ(counted(R"(and.b32 %r1, %r0, 3; bra.uni turn;
                         done: st.global.u32 [%rd1], %r1; ret;
                         turn: sub.s32 %r1, %r1, 1; setp.lt.s32 %p0, %r1, 0; @%p0 bra done;
                         bra.uni turn;)"),
              none + 1 + 4 * 3 + 1);

    const std::size_t before = counts().repeatedJobReads;
    counted("and.b64 %rd5, %rd3, 4; ld.param.u32 %r1, [%rd5];");
    EXPECT_EQ(counts().repeatedJobReads - before, 8U);
}

} // namespace
} // namespace txs::test
