#pragma once

#include "cpu/folds.hpp"

namespace txs::filters {

/// The least or the greatest of a square of radius 1, or a disk of radius 1 or 2, in registers.
/// Empty for any other window.
cpu::AreaKernel smallMorphology(SampleType type, cpu::Fold::Kind kind, int radius, bool disk);

} // namespace txs::filters
