#pragma once

#include "document/item_list.hpp"

namespace txs::viewer {

struct Session;

/// Chooses the regions that are measured on the frame on screen. That is all that are not away,
/// unless they are very many: it is then those whose figures or masks are shown.
class MeasuredItems {
public:
    [[nodiscard]] document::ItemList of(const Session& session);

private:
    /// The document's, and those of them that are not away.
    document::ItemList all_;
    document::ItemList here_;
};

} // namespace txs::viewer
