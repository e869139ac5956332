// Regions as a model's instances.

#include <cmath>

#include "regions.hpp"

namespace binding {
namespace {

using SharedRegions = std::shared_ptr<Regions>;

template <typename Make> SharedRegions madeUnlocked(const Make& make) {
    return std::make_shared<Regions>(withoutGil(make));
}

SharedRegions fromMasks(py::handle value, py::handle axes, double level, int height, int width,
                        py::handle threads, py::handle stream) {
    const Array masks(value, "masks", axes, stream, Py_False);
    ts::Device& device = masks.device(threads);
    ts::RegionSet found;
    masks.inPieces(
        Py_None,
        [&](std::size_t, std::size_t) {
            found = blaming(
                "masks", [&] { return device.regionsFromMasks(masks.view, level, width, height); });
        },
        true);
    return std::make_shared<Regions>(std::move(found));
}

/// A CudaArray, or None unless both are masks of one size that one card can read where they lie.
py::object iouOnCard(py::handle found, py::handle foundAxes, py::handle truth,
                     py::handle truthAxes) {
    const Array ours(found, "found", foundAxes, py::none(), Py_False);
    const std::shared_ptr<Card>& card = ours.tensor.card;
    if (!card) {
        return py::none();
    }
    const Array theirs(truth, "truth", truthAxes, py::int_(card->stream), Py_False);
    const auto suits = [&](const Array& masks) {
        const ts::ArrayShape& shape = masks.view.shape;
        return masks.tensor.card == card && shape.width == ours.view.shape.width &&
               shape.height == ours.view.shape.height &&
               masks.view.strides.pixel == bytesOf(shape.type);
    };
    const std::array lengths{ours.view.shape.frames, theirs.view.shape.frames};
    constexpr double mostPairs = 1 << 28;
    if (!suits(ours) || !suits(theirs) ||
        static_cast<double>(lengths[0]) * static_cast<double>(lengths[1]) > mostPairs) {
        return py::none();
    }
    NewArray matrix(lengths, ts::SampleType::F64, card);
    ours.inPieces(Py_None, [&](std::size_t, std::size_t) {
        card->cuda.iou(ours.view, theirs.view, static_cast<double*>(matrix.data),
                       lengths[0] * lengths[1]);
    });
    return std::move(matrix.object);
}

/// Each list has an entry for every region, or is None for no change. With no regions, `imageIds`
/// may still have one.
SharedRegions relabelled(const Regions& regions, py::handle names, py::handle ids,
                         py::handle classIds, py::handle imageIds, py::handle scores,
                         py::handle crowds, bool namesAreClasses) {
    ts::RegionSet set = regions.set;
    set.namesAreClasses = namesAreClasses;
    if (!imageIds.is_none() && py::len(imageIds) > 0) {
        set.imageId = fromText(imageIds[py::int_(0)]);
    }
    for (std::size_t index = 0; index < set.regions.size(); ++index) {
        ts::Identity& is = set.regions[index].identity;
        const py::int_ place(index);
        for (const auto& [given, text] : {std::pair{names, &set.regions[index].name},
                                          {ids, &is.id},
                                          {classIds, &is.classId},
                                          {imageIds, &is.imageId}}) {
            if (!given.is_none()) {
                *text = fromText(given[place]);
            }
        }
        if (!scores.is_none()) {
            const auto score = scores[place].cast<double>();
            is.score = std::isnan(score) ? std::nullopt : std::optional(score);
        }
        is.crowd = crowds.is_none() ? is.crowd : crowds[place].cast<bool>();
    }
    return std::make_shared<Regions>(std::move(set));
}

py::list textsOfEach(const Regions& regions, std::string ts::Identity::*member) {
    py::list texts;
    for (const ts::NamedRegion& region : regions.set.regions) {
        texts.append(toText(region.identity.*member));
    }
    return texts;
}

/// A score, or NaN, and a crowd flag for each.
Block scoresAndCrowds(const Regions& regions) {
    std::vector<double> numbers;
    for (const ts::NamedRegion& region : regions.set.regions) {
        numbers.push_back(region.identity.score.value_or(NAN));
        numbers.push_back(region.identity.crowd ? 1 : 0);
    }
    return Block::of(std::move(numbers));
}

SharedRegions taken(const Regions& regions, py::handle places) {
    const ts::RegionSet& all = regions.set;
    ts::RegionSet some = all.withRegions({});
    for (const py::handle place : places) {
        some.regions.push_back(all.regions.at(place.cast<std::size_t>()));
    }
    return std::make_shared<Regions>(std::move(some));
}

py::list encodedRle(const Regions& regions) {
    py::list all;
    for (const std::string& counts : withoutGil([&] { return ts::encodeRle(regions.set); })) {
        all.append(py::bytes(counts));
    }
    return all;
}

/// All the vertices, where each ring's end among them, and where each region's rings end.
py::tuple tracedOutlines(const Regions& regions, double tolerance) {
    std::vector<ts::Point> vertices;
    std::vector<std::size_t> ringEnds;
    std::vector<std::size_t> regionEnds;
    withoutGil([&] {
        const std::vector<ts::Region> outlines = ts::outlines(regions.set, tolerance);
        std::vector<const ts::Ring*> rings;
        for (const ts::Region& outline : outlines) {
            for (const std::vector<ts::Ring>& part : outline.parts) {
                for (const ts::Ring& ring : part) {
                    rings.push_back(&ring);
                    ringEnds.push_back((ringEnds.empty() ? 0 : ringEnds.back()) + ring.size());
                }
            }
            regionEnds.push_back(rings.size());
        }
        vertices.reserve(ringEnds.empty() ? 0 : ringEnds.back());
        for (const ts::Ring* ring : rings) {
            vertices.insert(vertices.end(), ring->begin(), ring->end());
        }
    });
    return py::make_tuple(Block::of(std::move(vertices)), Block::of(std::move(ringEnds)),
                          Block::of(std::move(regionEnds)));
}

SharedRegions asOutlines(const Regions& regions, double tolerance) {
    return madeUnlocked([&] {
        std::vector<ts::Region> outlines = ts::outlines(regions.set, tolerance);
        ts::RegionSet set = regions.set;
        for (std::size_t index = 0; index < outlines.size(); ++index) {
            ts::NamedRegion& region = set.regions[index];
            region.outline = std::move(outlines[index]);
            region.runs = std::vector<ts::PixelRun>();
            region.drawnAs.reset();
        }
        return set;
    });
}

SharedRegions transformed(const Regions& regions, const ts::Movement& movement, int height,
                          int width) {
    return madeUnlocked([&] { return ts::transform(regions.set, movement, width, height); });
}

ts::Movement movementBy(const py::sequence& entries) {
    ts::Movement movement;
    for (std::size_t at = 0; at < movement.matrix.size(); ++at) {
        movement.matrix[at] = entries[at].cast<double>();
    }
    return movement;
}

/// `images` gives the package's Regions.
void writeCoco(const std::string& path, py::handle images, bool results) {
    const Notices notices;
    ts::CocoWriter writer(path, results ? ts::CocoFile::Results : ts::CocoFile::Annotations,
                          notices.listener());
    for (const py::handle image : images) {
        const SharedRegions regions = Regions::of(image, Py_None);
        withoutGil([&] { writer.add(regions->set); });
    }
    withoutGil([&] { writer.finish(); });
    notices.warn();
}

} // namespace

void bindInstances(py::module_& module) {
    module.def("regions_from_masks", fromMasks);
    module.def("iou_on_card", iouOnCard);
    module.def("regions_from_coco", [](py::handle annotations, int height, int width) {
        const std::vector<std::string> texts = fromTexts(annotations);
        return madeUnlocked([&] { return ts::regionsFromCoco(texts, width, height); });
    });
    module.def("relabelled", relabelled);
    module.def("names_are_classes", [](const Regions& of) { return of.set.namesAreClasses; });
    module.def("ids_of", [](const Regions& regions, std::size_t which) {
        constexpr std::array members{&ts::Identity::id, &ts::Identity::classId,
                                     &ts::Identity::imageId};
        return textsOfEach(regions, members.at(which));
    });
    module.def("scores_and_crowds", scoresAndCrowds);
    module.def("taken", taken);
    module.def("extents", [](const Regions& regions) {
        return Block::of(withoutGil([&] { return ts::extents(regions.set); }));
    });
    module.def("encode_rle", encodedRle);
    module.def("outlines", tracedOutlines);
    module.def("as_outlines", asOutlines);
    py::class_<ts::Movement>(module, "Movement").def(py::init(&movementBy));
    module.def("transformed", transformed);
    module.def("combined", [](const Regions& regions, int how, const Regions& others) {
        return madeUnlocked([&] {
            return ts::combine(regions.set, static_cast<ts::Combination>(how), others.set);
        });
    });
    module.def("merged", [](const Regions& regions) {
        return madeUnlocked([&] { return ts::merge(regions.set); });
    });
    module.def("overlaps", [](const Regions& found, const Regions& truth) {
        return Block::of(withoutGil([&] { return ts::overlaps(found.set, truth.set); }));
    });
    module.def("match", [](const Regions& found, const Regions& truth, double iou, bool anyClass) {
        ts::Matches all =
            withoutGil([&] { return ts::match(found.set, truth.set, iou, anyClass); });
        return py::make_tuple(Block::of(std::move(all.pairs)), all.f1, all.pixelIou);
    });
    module.def("suppress", [](const Regions& regions, double iou, bool anyClass) {
        return Block::of(withoutGil([&] { return ts::suppress(regions.set, iou, anyClass); }));
    });
    module.def("write_coco", writeCoco);
}

} // namespace binding
