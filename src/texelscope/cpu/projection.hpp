#pragma once

#include <memory>

#include "core/thread_pool.hpp"
#include "core/timeline.hpp"
#include "device/projection.hpp"

namespace txs::cpu {

std::unique_ptr<device::Projection> makeProjection(const device::ProjectionQuery& query,
                                                   ThreadPool& pool, Timeline* timeline);

} // namespace txs::cpu
