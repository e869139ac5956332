#pragma once

namespace txs {

/// At least 1. On Linux it respects the affinity mask, as Slurm sets it, and a container's quota.
int countUsableCores();

} // namespace txs
