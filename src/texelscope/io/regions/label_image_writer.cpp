#include "io/regions/writers.hpp"

namespace txs::io::region_io {

std::string rewriteLabelImage(const Revision&, Writing&) {
    throw Error("a label image is not written back; export its regions instead");
}

} // namespace txs::io::region_io
