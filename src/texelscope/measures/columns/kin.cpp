#include "measures/findings.hpp"

namespace txs::measures {
namespace {

const Kinship* kinOf(const Reading& of) {
    return of.found != nullptr && !of.found->kin.empty() ? &of.found->kin[of.region] : nullptr;
}

} // namespace

Definition parentColumn() {
    return {.name = "parent",
            .help = "For an object that was found inside regions: the one with most of its pixels",
            .need = Need::Kin,
            .text = true,
            .cell = [](const Reading& of) {
                const Kinship* kin = kinOf(of);
                return kin != nullptr && !kin->parent.empty() ? Cell(std::string_view(kin->parent))
                                                              : Cell();
            }};
}

Definition objectsColumn() {
    return {.name = "objects",
            .help = "With --per-region: the number of objects in it",
            .need = Need::Kin,
            .cell = [](const Reading& of) {
                const Kinship* kin = kinOf(of);
                return kin != nullptr && kin->objects ? Cell(__int128_t{*kin->objects}) : Cell();
            }};
}

Definition ratioColumn() {
    return {.name = "ratio",
            .help = "With --ring or --grow: inner_mean over mean",
            .need = Need::Sums,
            .readsInner = true,
            .cell = [](const Reading& of) {
                if (of.found == nullptr || !of.found->inner) {
                    return Cell();
                }
                const double ratio =
                    of.found->inner->statistics[of.region][of.channel].mean() / of.totals->mean();
                return cellIf(std::isfinite(ratio), ratio);
            }};
}

} // namespace txs::measures
