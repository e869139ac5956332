#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace txs::document {

/// Which side panels are open, and how those of one column share its height.
class PanelStates {
public:
    struct Need {
        std::string_view name{};
        /// With less room than this it folds, unless it is the latest to be shown.
        int least = 0;
        /// 0 for a list, which takes what is left.
        int most = 0;
        /// What it takes, if it can, before those that were shown earlier get any.
        int ample = 0;
    };

    explicit PanelStates(const std::vector<std::string>& kept = {});

    /// Opens and unfolds it. It is then the last to give way to others.
    void show(std::string_view name);
    /// Likewise, and it stays with nothing to show, in the next run too.
    void keep(std::string_view name);
    void fold(std::string_view name);
    void close(std::string_view name);
    /// It opens as it gains something to show, and closes as it loses that.
    void follow(std::string_view name, bool filled);

    /// Whether it has its heading, at least.
    [[nodiscard]] bool isOpen(std::string_view name) const;
    [[nodiscard]] bool isUnfolded(std::string_view name) const;
    /// The latest first.
    [[nodiscard]] std::vector<std::string> kept() const;

    /// A height for each of these open panels, which is 0 if it is folded. The latest gets all
    /// that it wants.
    std::vector<int> share(const std::vector<Need>& needs, int room);

private:
    struct Entry {
        std::string name{};
        bool kept = false;
        bool folded = false;
        /// Folded only until there is room again.
        bool crowded = false;
    };

    /// The latest first.
    std::vector<Entry> open_;
    std::set<std::string, std::less<>> filled_;
};

} // namespace txs::document
