#include "viewer/viewer.hpp"

#include "viewer/app.hpp"

namespace txs::viewer {

int run(const ViewerOptions& options) {
    return App(options).run();
}

} // namespace txs::viewer
