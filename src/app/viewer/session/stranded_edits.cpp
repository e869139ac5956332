#include "viewer/session/stranded_edits.hpp"

#include "document/paths.hpp"
#include "document/track_edits.hpp"
#include "io/labels/set_conversion.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

/// The regions of all the frames become the document's own.
void takeOverTracks(Work& work, const io::RegionOptions& options) {
    io::LabelSet& set = *work.labels->files.first();
    io::RegionSet whole = *io::openRegions(set.path(), options)
                               ->regionsFor({work.frame()->path, work.frame()->format().size()});
    for (const io::RegionTarget& target : set.unsavedImages()) {
        document::replaceFrame(whole.regions, target.frame,
                               copyRegions(set.regionsOf(*set.read(target))));
    }
    std::ranges::copy_if(work.document().marks, std::back_inserter(whole.marks),
                         [](const Mark& mark) { return mark.origin == 0; });
    dropLabels(work);
    work.editor.reset(work.document().recipe, std::move(whole.regions), std::move(whole.marks),
                      work.document().setup);
    work.project.amended = true;
}

void writeCocoCopy(Session& session, const std::string& path, const std::function<void()>& then) {
    const std::shared_ptr<io::LabelSet> set = session.work.labels->files.first();
    const auto convert = [&session, set, path, then, inputs = session.work.stack->inputs(),
                          revision = session.work.labels->revision, edits = set->snapshot(),
                          read = *session.work.stack->stored().options,
                          options = session.options.regionOptions](Task&) -> Task::Finish {
        io::SetConversion request{.source = set->path(),
                                  .options = options,
                                  .output = path,
                                  .format = io::parseRegionFormat("coco"),
                                  .keepPixels = true,
                                  .images = std::vector<io::SetImage>(),
                                  .failed = [](const std::string& why) { throw Error(why); }};
        for (std::size_t index = 0; index < inputs->size(); ++index) {
            const Size size = inputs->input(index).open(read)->info().format.size();
            request.images->push_back({inputs->relativePath(index), {inputs->path(index), size}});
        }
        io::convertSet(request, *edits);
        const auto copy = std::make_shared<io::LabelSet>(
            path, io::RegionOptions{.notice = options.notice, .usesMarks = true});
        return [&session, set, copy, revision, then] {
            session.notices.post(Severity::Done, "Saved " + copy->path());
            Work& work = session.work;
            // An edit that was made meanwhile is still to be saved.
            if (!work.labels || work.labels->files.first() != set ||
                work.labels->revision != revision) {
                return;
            }
            Labels labels{document::LabelFiles({copy}), {.read = {nullptr}}};
            labels.agreed = true;
            adoptLabels(work, std::move(labels), session.notices);
            followLabels(work, session.notices);
            if (then) {
                then();
            }
        };
    };
    session.work.saving = session.tasks.start("Saving " + document::fileName(path), convert, true);
}

} // namespace

bool offerCopyOfLabels(Session& session, const std::function<void()>& then) {
    const Work& work = session.work;
    const document::LabelFiles& files = work.labels->files;
    if (!work.stack || files.paths().size() > 1 || files.first()->unsavedImages().empty()) {
        return false;
    }
    const std::string title = document::fileName(files.first()->path()) + " is not written back";
    if (!files.isPerFrame()) {
        const auto ask = [&session, then] {
            askToWrite(
                session, "Save a copy as COCO", ".coco.json", "Later edits are saved to it.",
                [&session, then](const std::string& path) { writeCocoCopy(session, path, then); });
        };
        session.dialogs.prompts.push_front(
            {title,
             "The regions of all the open images, with your edits, can go into a new COCO file.",
             {{"Save a copy", ask}, {"Cancel"}}});
        return true;
    }
    if (work.stack->inputs()->size() > 1 || io::hasImageExtension(files.first()->path())) {
        return false;
    }
    const auto keep = [&session, then] {
        takeOverTracks(session.work, session.options.regionOptions);
        saveProject(session, false, then);
    };
    session.dialogs.prompts.push_front(
        {title,
         "A project can hold the regions of all its frames, with your edits.",
         {{"Save a project", keep}, {"Cancel"}}});
    return true;
}

} // namespace txs::viewer
