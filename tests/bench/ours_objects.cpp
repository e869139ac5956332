// Objects, as `measure --objects` finds and measures them in a frame that it has read.

#include <fstream>

#include "cpu/device.hpp"
#include "engine/objects/finder.hpp"
#include "engine/objects/kinship.hpp"
#include "engine/picture/stages.hpp"
#include "finders/catalogue.hpp"
#include "io/image/image_writer.hpp"
#include "ours.hpp"

namespace bench {
using namespace txs;

namespace {

struct ObjectWork {
    ObjectWork(const Settings& settings, Size size)
        : device({.threads = settings.threads}),
          frame({size.width, size.height, 1, SampleType::U16}) {}

    std::span<std::uint16_t> samples() { return frame.samples<std::uint16_t>(); }
    void find(const ObjectSpec& spec) {
        found =
            engine::ObjectFinder(engine::Picture::of(frame.view(), ""), spec, device).find(spec);
    }
    void measure(const measures::Columns& columns = measures::Columns::defaults(Detail::Full)) {
        const device::Masks masks = device.rasterize(found, frame.format().size());
        figures = measures::measure(device, device.import(frame.view()), &masks, columns).get();
    }
    /// How many there are, and their pixels.
    [[nodiscard]] Answer answer() const {
        Answer counts{static_cast<double>(figures.statistics.size()), 0};
        for (const Statistics& object : figures.statistics) {
            counts[1] += static_cast<double>(object[0].count);
        }
        return counts;
    }

    cpu::Device device;
    Image frame;
    std::vector<Region> found;
    measures::Findings figures;
};

constexpr Size largeFrame{nucleiSide, nucleiSide};

ObjectSpec aboveDiscLevel(double split = 0) {
    return {{"level", {{"value", nucleiLevel}, {"split", split}}}};
}

Case findingCase(const std::shared_ptr<ObjectWork>& work, const ObjectSpec& spec) {
    return {[=] {
                work->find(spec);
                work->measure();
            },
            [=] { return work->answer(); }};
}

/// They have been split.
std::shared_ptr<ObjectWork> touchingDiscs(const Settings& settings) {
    auto work = std::make_shared<ObjectWork>(settings, largeFrame);
    drawTouchingDiscs(work->samples());
    work->find(aboveDiscLevel(1));
    return work;
}

void writeRaw(const std::string& path, ImageView image) {
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(image.data),
               static_cast<std::streamsize>(image.format.bytes()));
}

void addDiscCases(Cases& cases, const Settings& settings) {
    cases["split"] = [=] { return findingCase(touchingDiscs(settings), aboveDiscLevel(1)); };
    cases["grow"] = [=] {
        const auto work = touchingDiscs(settings);
        return Case{[work, discs = work->found] {
                        work->found = discs;
                        engine::grow(work->found, {.grow = 5}, largeFrame, work->device.pool());
                    },
                    [work] {
                        work->measure();
                        return work->answer();
                    }};
    };
    cases["shapes"] = [=] {
        const auto work = touchingDiscs(settings);
        const auto totals = std::make_shared<Answer>();
        return Case{[=, columns = measures::Columns::parse("perimeter,solidity,feret")] {
                        work->measure(columns);
                        totals->assign(3, 0);
                        for (std::size_t region = 0; region < work->found.size(); ++region) {
                            for (std::size_t column = 0; column < 3; ++column) {
                                (*totals)[column] += measures::toNumber(
                                    columns.each()[column].cell(work->figures.reading(region, 0)));
                            }
                        }
                    },
                    [totals] { return *totals; }};
    };
    cases["write_discs"] = [=] {
        const auto work = touchingDiscs(settings);
        Image scratch;
        const device::Frame labels =
            work->device.draw(work->device.rasterize(work->found, largeFrame), true);
        writeRaw(settings.folder + "/discs.raw", work->frame.view());
        writeRaw(settings.folder + "/labels.raw", work->device.pixels(labels, scratch));
        return Case{{}, [] { return Answer{}; }};
    };
}

void addFieldCases(Cases& cases, const Settings& settings) {
    const auto field = [=] {
        auto work = std::make_shared<ObjectWork>(settings, Size{fieldWidth, fieldHeight});
        drawField(work->samples());
        return work;
    };
    cases["nuclei"] = [=] {
        const auto work = field();
        return Case{[work, spec = finders::parse("nuclei")] { work->find(spec); },
                    [work] { return Answer{static_cast<double>(work->found.size())}; }};
    };
    cases["read_field"] = [=] {
        const auto work = field();
        const std::string path = settings.folder + "/field.png";
        io::writeImage(path, work->frame.view());
        return Case{[=] { io::openImage(path)->read(0, work->frame); },
                    [] { return Answer{nucleiInField}; }};
    };
}

} // namespace

void addObjectCases(Cases& cases, const Settings& settings) {
    const auto add = [&](const std::string& name, int count, const ObjectSpec& spec) {
        cases[name] = [=] {
            const auto work = std::make_shared<ObjectWork>(settings, largeFrame);
            drawNuclei(work->samples(), count);
            return findingCase(work, spec);
        };
    };
    add("objects", 5'000, aboveDiscLevel());
    add("objects_otsu", 5'000, {});
    add("more_objects", 50'000, aboveDiscLevel());
    addDiscCases(cases, settings);
    addFieldCases(cases, settings);
}

} // namespace bench
