// llvmpipe needs no barrier, so the bits are held to those that the GL specification asks for.

#include <gtest/gtest.h>

#include "gl/plumbing/barriers.hpp"

namespace txs::gl {
namespace {

class Barrier : public testing::Test {
protected:
    GLbitfield before(const std::vector<Use>& uses) { return barriers.before(uses); }

    Barriers barriers;
    const TextureName first{1, 1};
    const TextureName second{2, 2};
};

TEST_F(Barrier, AStoreIsFollowedByTheBitOfEachLaterUseOnce) {
    EXPECT_EQ(before({fetching(0, first), storing(second)}), 0);
    EXPECT_EQ(before({fetching(0, second)}), GL_TEXTURE_FETCH_BARRIER_BIT);
    EXPECT_EQ(before({fetching(0, second)}), 0);
    EXPECT_EQ(before({{Access::Draw, 0, second}}), GL_FRAMEBUFFER_BARRIER_BIT);
    EXPECT_TRUE(before({copying(second)}) & GL_TEXTURE_UPDATE_BARRIER_BIT);
    EXPECT_EQ(before({copying(first)}), 0);
}

TEST_F(Barrier, AStoreWaitsForEarlierReadsAndStores) {
    before({fetching(0, first)});
    EXPECT_EQ(before({storing(first)}), GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    EXPECT_EQ(before({storing(first)}), GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    EXPECT_EQ(before({storing(second)}), 0);
}

TEST_F(Barrier, AViewIsItsTextureAndABufferOfTheSameNameIsNot) {
    before({storing(first)});
    EXPECT_EQ(before({buffer(Access::Read, first.name)}), 0);
    EXPECT_EQ(before({fetching(0, {9, first.storage})}), GL_TEXTURE_FETCH_BARRIER_BIT);
}

TEST_F(Barrier, ResultsInABufferAreFlushedBeforeTheyAreCopied) {
    EXPECT_EQ(barriers.beforeAnything(), 0);
    before({buffer(Access::Write, 1), buffer(Access::Read, 2)});
    EXPECT_EQ(before({buffer(Access::BufferCopy, 2)}), 0);
    EXPECT_TRUE(before({buffer(Access::BufferCopy, 1)}) & GL_BUFFER_UPDATE_BARRIER_BIT);
    EXPECT_EQ(before({buffer(Access::Read, 1)}), GL_SHADER_STORAGE_BARRIER_BIT);
    EXPECT_EQ(barriers.beforeAnything(), GL_ALL_BARRIER_BITS);
}

} // namespace
} // namespace txs::gl
