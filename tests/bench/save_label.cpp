// Moves one vertex in a set of labels and saves it, as the viewer does.

#include <cstdio>
#include <exception>

#include "io/labels/label_set.hpp"

int main(int count, char** words) try {
    if (count != 3) {
        std::fputs("usage: bench_save_label LABELS IMAGE\n", stderr);
        return 2;
    }
    txs::io::LabelSet set(words[1]);
    const auto labels = set.read({words[2]});
    std::vector<txs::Region> regions = labels->set->regions;
    double& x = regions.at(0).parts.at(0).rings.at(0).at(0).x;
    x = x == 1 ? 2 : 1;
    set.edit(labels, txs::shareRegions(regions));
    return set.save().files.size() == 1 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
