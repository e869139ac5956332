#include "cuda/kernels/points.hpp"
#include "kernels.hpp"

txs::on_host::Kernels txs::on_host::pointKernels() {
    return {TXS_POINT_KERNELS(TXS_ON_HOST)};
}
