#include "measures/definition.hpp"

namespace txs::measures {

Definition zColumn() {
    return {.name = "z",
            .help = "The frame's slice, from 0",
            .need = Need::Place,
            .cell = [](const Reading& of) -> Cell {
                return of.place->z ? Cell(__int128_t{*of.place->z}) : Cell();
            }};
}

Definition tColumn() {
    return {.name = "t",
            .help = "The frame's time point, from 0",
            .need = Need::Place,
            .cell = [](const Reading& of) -> Cell {
                return of.place->t ? Cell(__int128_t{*of.place->t}) : Cell();
            }};
}

Definition timeColumn() {
    return {.name = "time",
            .help = "The frame's seconds from the first",
            .need = Need::Place,
            .cell = [](const Reading& of) -> Cell {
                return of.place->seconds ? Cell(*of.place->seconds) : Cell();
            }};
}

} // namespace txs::measures
