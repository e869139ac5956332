#pragma once

#include <optional>

#include "cuda/queue.hpp"
#include "stand_in.hpp"

namespace txs::test {

/// A queue on its own stream. The test fails if the driver refuses any call, even a destructor's.
class OnQueue : public StandIn {
protected:
    void SetUp() override {
        StandIn::SetUp();
        refusalsBefore_ = counts().refusals;
        queue.emplace(cuda::Context::primary(driver(), 0), std::nullopt, nullptr);
    }

    void TearDown() override {
        withNoContext([&] { queue.reset(); });
        EXPECT_EQ(counts().refusals, refusalsBefore_);
        StandIn::TearDown();
    }

    std::optional<cuda::Queue> queue;

private:
    std::size_t refusalsBefore_ = 0;
};

} // namespace txs::test
