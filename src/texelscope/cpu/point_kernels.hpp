#pragma once

#include <cstddef>

#include "core/reorder.hpp"
#include "cpu/step.hpp"

namespace txs::cpu {

/// Looks each colour sample of u8 or u16 up in `Run::table`, which has an entry for every value.
/// With `eachChannel` there is such a table for each channel, alpha too, one after another.
PointKernel lookUpKernel(SampleType type, bool eachChannel);

/// As Step::sampleCycles.
constexpr int lookUpCycles(SampleType type) {
    return type == SampleType::U8 ? 15 : 22;
}

/// As copyReordered, with vectors.
void copyInOrder(ImageView from, MutableImageView to, Reorder order);

/// Orders this thread's writes that bypassed the cache before its later ones.
void finishBypassing();

} // namespace txs::cpu
