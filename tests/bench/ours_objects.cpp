// Threshold, label and measure, as `measure --objects` does with a frame that it has read.

#include "cpu/device.hpp"
#include "engine/objects/finder.hpp"
#include "ours.hpp"

namespace bench {
using namespace txs;

namespace {

struct ObjectWork {
    cpu::Device device;
    Image frame{{nucleiSide, nucleiSide, 1, SampleType::U16}};
    std::vector<Statistics> figures{};

    void run(const ObjectSpec& spec) {
        const engine::Picture input = engine::Picture::of(frame.view(), "");
        const std::vector<Region> found = engine::ObjectFinder(input, spec, device).find(spec);
        figures = device
                      .measure(device.import(frame.view()),
                               device.rasterize(found, frame.format().size()))
                      .get();
    }
};

} // namespace

void addObjectCases(Cases& cases, const Settings& settings) {
    const auto add = [&](const std::string& name, int count, const ObjectSpec& spec) {
        cases[name] = [=] {
            const std::shared_ptr<ObjectWork> work(
                new ObjectWork{cpu::Device({.threads = settings.threads})});
            drawNuclei(work->frame.samples<std::uint16_t>(), count);
            return Case{[=] { work->run(spec); },
                        [=] {
                            Answer answer{static_cast<double>(work->figures.size()), 0};
                            for (const Statistics& object : work->figures) {
                                answer[1] += static_cast<double>(object[0].count);
                            }
                            return answer;
                        }};
        };
    };
    const ObjectSpec level{{"level", {{"value", nucleiLevel}}}};
    add("objects", 5'000, level);
    add("objects_otsu", 5'000, {});
    add("more_objects", 50'000, level);
}

} // namespace bench
