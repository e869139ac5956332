#include "viewer/session/objects.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/region_numbers.hpp"
#include "cpu/device.hpp"
#include "document/shapes.hpp"
#include "engine/objects/derived_regions.hpp"
#include "io/strings.hpp"
#include "viewer/session/session.hpp"
#include "viewer/session/shown_regions.hpp"

namespace txs::viewer {
namespace {

/// Each has its own outline, mask and row, which the window goes through in every frame.
constexpr std::size_t mostEditableObjects = 100'000;

/// The present one, or the last, or else Otsu's level in the channel that is being looked at.
ObjectSpec specToUse(const Session& session) {
    const Work& work = session.work;
    if (const std::optional<ObjectSpec>& present = work.document().setup.objects) {
        return *present;
    }
    if (work.lastObjects) {
        return *work.lastObjects;
    }
    const int channels = work.frame()->format().colorChannels();
    const int channel = std::clamp(session.look.display.activeChannel(), 0, channels - 1);
    // Specks of noise would bury the rows of the real ones.
    return {{"otsu", {{"min", 10}}}, channels > 1 ? std::to_string(channel) : ""};
}

void setObjects(Work& work, const std::optional<ObjectSpec>& spec) {
    document::Setup setup = work.document().setup;
    work.lastObjects = std::exchange(setup.objects, spec);
    // A large frame is searched inside its regions, once it has any.
    setup.anywhere = spec && !(work.stack && work.frame()->pyramid);
    work.editor.setSetup(std::move(setup));
}

/// With no name, the editor gives it the next number or the class.
Region editableOutline(const Region& object) {
    Region region = engine::outlined(object);
    region.name.clear();
    region.identity.number = 0;
    return region;
}

/// All that the wand looks at. Nothing for the whole frame.
std::optional<SpanMask> surroundings(const Frame& frame, Point at) {
    constexpr int reach = 1024;
    const Rect near =
        intersect(Rect{static_cast<int>(at.x), static_cast<int>(at.y), 1, 1}.grown(reach),
                  Rect::of(frame.format().size()));
    return frame.pyramid ? std::optional(SpanMask().complement(near.size()).moved(near.x, near.y))
                         : std::nullopt;
}

/// Work that was begun on one picture must not land on another's regions.
std::function<bool()> stillThere(const Work& work) {
    return [&work, stack = std::weak_ptr(work.stack), image = work.editor.image()] {
        return work.stack && work.stack == stack.lock() && work.editor.image() == image;
    };
}

} // namespace

void toggleObjects(Session& session) {
    if (session.work.document().setup.objects) {
        setObjects(session.work, std::nullopt);
        return;
    }
    setObjects(session.work, specToUse(session));
    session.showPanel("Objects");
}

void makeRegionsOfObjects(Session& session) {
    Work& work = session.work;
    session.tasks.start(
        "Outlining the objects",
        [&session, &work, setup = work.document().setup, there = stillThere(work),
         shown = ShownRegions(session, ShownRegions::Choice::ObjectsAlone)](
            Task& task) -> Task::Finish {
            std::vector<Region> regions = shown.get(task).regions;
            if (regions.empty()) {
                throw Error("there is no object to make a region of; move the level");
            }
            if (regions.size() > mostEditableObjects) {
                throw Error(fmt::format("{} objects are past the limit of {} that can be edited; "
                                        "raise the least size",
                                        regions.size(), mostEditableObjects));
            }
            for (std::size_t index = 0; index < regions.size() && !task.cancelled; ++index) {
                regions[index] = engine::outlined(regions[index]);
                task.progress = static_cast<double>(index) / static_cast<double>(regions.size());
            }
            return [&session, &work, there, setup, made = std::move(regions)]() mutable {
                // A second press, or a setting that has changed meanwhile.
                if (!there() || work.document().setup != setup) {
                    return;
                }
                work.tools.cancel();
                work.editor.commit();
                // They keep the numbers that their table has shown.
                numberAfter(work.document().regions(), made);
                for (Region& region : made) {
                    region.name = work.editor.fresh.className.value_or(region.name);
                }
                work.editor.add(made);
                work.editor.select({});
                setObjects(work, std::nullopt);
                // They have grown, and been chosen, already.
                document::Setup rest = work.document().setup;
                rest.grow = rest.ring = 0;
                rest.where.clear();
                work.editor.setSetup(std::move(rest));
                work.editor.commit();
                // Their table goes on giving their areas.
                if (std::vector<std::string>& columns = session.settings.columns;
                    work.pixelSize() && std::ranges::count(columns, "area") == 0) {
                    std::erase(columns, "count");
                    columns.insert(columns.begin(), "area");
                }
                session.notices.post(Severity::Done, "Made " + io::counted(made.size(), "region"));
            };
        });
}

void pickObject(Session& session, Point at) {
    Work& work = session.work;
    if (!work.stack) {
        return;
    }
    at = document::withinLimits(at);
    session.tasks.start(
        {},
        [&session, &work, at, frame = work.stack->frame(), spec = specToUse(session),
         chain = work.document().setup.prepare, there = stillThere(work),
         threads = session.options.threads](Task&) -> Task::Finish {
            cpu::Device host({.threads = threads});
            const auto searched = engine::prepared(*frame, frame->withImages(chain), host);
            engine::ObjectFinder finder(*searched, spec, host, surroundings(*frame, at));
            const std::optional<Region> object = finder.pick(
                spec, static_cast<int>(std::floor(at.x)), static_cast<int>(std::floor(at.y)));
            if (!object) {
                const std::optional<double> level = finder.level(spec);
                session.notices.post(
                    Severity::Done,
                    level ? fmt::format("No object is there at the level of {:g}. Shift+O "
                                        "sets the level.",
                                        *level)
                          : "No object is there. Shift+O sets how they are found.");
                return nullptr;
            }
            return [&work, there, region = editableOutline(*object)] {
                if (!there()) {
                    return;
                }
                const document::ItemList& items = work.document().items;
                const auto same = std::ranges::find_if(items, [&](const document::Item& item) {
                    return item.region->parts == region.parts;
                });
                if (same != items.end()) {
                    work.editor.select({same->id});
                    return;
                }
                work.editor.add({region});
                work.editor.commit();
                work.tools.drawn();
            };
        });
}

} // namespace txs::viewer
