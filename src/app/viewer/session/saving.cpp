#include "viewer/session/saving.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "document/paths.hpp"
#include "io/file_ledger.hpp"
#include "io/regions/project_file.hpp"
#include "io/strings.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/options.hpp"
#include "viewer/session/stranded_edits.hpp"

namespace txs::viewer {
namespace {

bool holdsProject(const std::string& path) {
    try {
        io::readProject(path);
        return true;
    } catch (const FileError&) {
        return false;
    }
}

void refuseInputs(const Work& work, const std::string& path, const PathTest& mayReplace) {
    const io::FileStatus file = io::fileStatus(path);
    const bool read =
        file.kind == io::FileKind::File && io::wasRead(file) && !(mayReplace && mayReplace(path));
    if (read || work.inputAt(path)) {
        throw FileError(path, "that is an input or a file that the viewer has read, which is never "
                              "written over; give another name");
    }
}

/// A large file takes seconds to index, which the window must not spend at its next step.
void indexAgain(io::LabelSet& set) {
    try {
        set.read({});
    } catch (const FileError&) {
        return; // The next image that is shown reports it.
    }
}

/// Those with edits to save.
document::LabelFiles::Sets unsavedSets(const Work& work) {
    document::LabelFiles::Sets sets = work.labels->files.sets();
    std::erase_if(sets, [](const auto& set) { return set->unsavedImages().empty(); });
    return sets;
}

void writeLabels(Session& session, const std::function<void()>& then) {
    session.work.labels->agreed = true;
    const document::LabelFiles::Sets sets = unsavedSets(session.work);
    session.work.saving = session.tasks.start(
        "Saving " + document::fileName(session.work.labels->files.first()->path()),
        [&session, sets, then](Task&) -> Task::Finish {
            bool repainted = false;
            for (const auto& set : sets) {
                const io::SavedLabels saved = set->save();
                indexAgain(*set);
                repainted = repainted || saved.repainted;
                for (const std::string& loss : saved.notices) {
                    session.notices.post(Severity::Warning, loss);
                }
                session.notices.post(Severity::Done,
                                     saved.files.size() == 1
                                         ? "Saved " + saved.files.front()
                                         : fmt::format("Saved {} in {}",
                                                       io::counted(saved.files.size(), "file"),
                                                       set->path()));
            }
            return [&session, repainted, then] {
                Work& work = session.work;
                if (work.labels && repainted) {
                    if (work.tools.dragging()) {
                        work.tools.cancel();
                    }
                    // A label image has settled which region gets each pixel.
                    showLabels(work);
                    work.labels->revision = work.editor.revision();
                }
                if (then) {
                    then();
                }
            };
        },
        true);
}

void askAboutLines(Session& session, const std::function<void()>& then) {
    const document::LabelFiles& files = session.work.labels->files;
    const auto settle = [&session, then](bool keep) {
        Labels& labels = *session.work.labels;
        keep ? labels.files.houseWaitingLines(session.options.regionOptions)
             : labels.files.dropWaitingLines();
        labels.shown = labels.files.read(labels.shown.target, [](const Error&) {});
        showLabels(session.work);
        if (keep && labels.files.first()->unsavedImages().empty() &&
            unsavedSets(session.work).size() == 1) {
            // That answer was about the new folder alone.
            const bool agreed = labels.agreed;
            writeLabels(session, then);
            labels.agreed = agreed;
        } else {
            saveLabels(session, then);
        }
    };
    session.dialogs.prompts.push_front(
        {document::fileName(files.first()->path()) + " has no place for lines",
         fmt::format(
             "They can be saved as LabelMe in {}, and are then shown whenever it is opened.",
             files.linesFolder()),
         {{"Save them there", [settle] { settle(true); }},
          {"Discard the lines", [settle] { settle(false); }, GLFW_KEY_D},
          {"Cancel"}}});
}

void writeTo(Session& session, const std::string& path, const std::function<void()>& then) {
    refuseInputs(session.work, path,
                 [&](auto&) { return path == session.work.project.path || holdsProject(path); });
    const Project project = session.work.toProject();
    io::writeProject(path, project);
    session.work.project.options = session.work.project.shownOptions = project.options;
    session.work.project.path = path;
    session.work.project.saved = session.work.document();
    session.work.project.amended = session.work.project.overridden = false;
    session.work.project.stamp = io::fileStamp(path);
    if (!session.work.perImage()) {
        dropLabels(session.work);
    }
    session.settings.addRecent(path);
    session.notices.post(Severity::Done, "Saved " + path);
    if (then) {
        then();
    }
}

} // namespace

void save(Session& session, const std::function<void()>& then) {
    Work& work = session.work;
    work.editor.commit();
    const auto labels = [&session, then] { saveLabels(session, then); };
    // Filters alone need a project only when they are about to be lost, or nothing else is unsaved.
    if (!work.writesBack() || !work.project.path.empty() ||
        (work.projectUnsaved() && (then || !work.labelsUnsaved() || work.linesUnsaved()))) {
        saveProject(session, false, labels);
    } else if (work.labelsUnsaved() || then) {
        labels();
    } else {
        session.notices.post(Severity::Done,
                             "Nothing has changed in " + work.labels->files.first()->path());
    }
}

void saveLabels(Session& session, const std::function<void()>& then) {
    if (!session.work.labelsUnsaved()) {
        if (then) {
            then();
        }
        return;
    }
    const document::LabelFiles& open = session.work.labels->files;
    if (open.hasWaitingLines()) {
        askAboutLines(session, then);
        return;
    }
    std::vector<std::string> files;
    std::string names;
    std::string places;
    for (const auto& set : unsavedSets(session.work)) {
        if (const std::string why = set->whyReadOnly(); !why.empty()) {
            if (set == open.first() && offerCopyOfLabels(session, then)) {
                return;
            }
            throw Error(why);
        }
        std::ranges::move(set->changedOnDisk(), std::back_inserter(files));
        names += (names.empty() ? "" : " and ") + document::fileName(set->path());
        places += fmt::format("{}{}, as {}", places.empty() ? "" : ", and to ", set->path(),
                              set->formatName());
    }
    const auto write = [&session, then] { writeLabels(session, then); };
    const std::string edits =
        !open.isPerImage() ? "the regions"
                           : "the regions of " + io::counted(open.unsavedImages().size(),
                                                             open.isPerFrame() ? "frame" : "image");
    if (!files.empty()) {
        session.dialogs.prompts.push_front(
            {document::fileName(files.front()) + (files.size() > 1 ? " and others have" : " has") +
                 " changed on disk",
             fmt::format("Something else has written {} since it was read here. Saving replaces {} "
                         "with yours, and keeps a backup.",
                         files.front(), edits),
             {{"Save all the same", write}, {"Cancel"}}});
    } else if (!session.work.labels->agreed) {
        session.dialogs.prompts.push_front(
            {"Save to " + names + "?",
             fmt::format("This writes {} back to {}. All else there stays as it is, and a "
                         "backup is kept.",
                         edits, places),
             {{"Save", write}, {"Cancel"}}});
    } else {
        write();
    }
}

void saveProject(Session& session, bool rename, const std::function<void()>& then) {
    if (const std::string path = session.work.project.path; !rename && !path.empty()) {
        const auto write = [&session, path, then] { writeTo(session, path, then); };
        if (const std::uint64_t now = io::fileStamp(path);
            now == 0 || now == session.work.project.stamp) {
            write();
            return;
        }
        session.dialogs.prompts.push_front(
            {document::fileName(path) + " has changed on disk",
             "Something else has written " + path + " since it was read here.",
             {{"Save under another name", [&session, then] { saveProject(session, true, then); }},
              {"Replace it", write, GLFW_KEY_R},
              {"Cancel"}}});
        return;
    }
    askToWrite(
        session, "Save the project", ".project.json",
        "It holds the image's path, the filters, the regions and lines, and all that is set for "
        "them.",
        [&session, then](const std::string& path) { writeTo(session, path, then); }, holdsProject);
}

void afterSettlingWork(Session& session, const std::function<void()>& then) {
    if (!session.work.unsaved()) {
        then();
        return;
    }
    session.dialogs.prompts.push_front(
        {"Save your work?",
         "The regions, the filters or side B have changed since they were last saved.",
         {{"Save", [&session, then] { save(session, then); }},
          {"Discard", then, GLFW_KEY_D},
          {"Cancel"}}});
}

void closeWork(Session& session) {
    afterSettlingWork(session, [&session] {
        cancel(session.work.opening);
        setStack(session, nullptr);
        dropLabels(session.work);
        session.work.editor.setSideB({});
        session.work.editor.reset({}, {});
        session.work.project = {};
        session.failedRequest.reset();
        useOptions(session.options, engine::parseOptions(session.givenOptions));
    });
}

void askToWrite(Session& session, std::string title, const std::string& suffix, std::string hint,
                const std::function<void(const std::string&)>& write, const PathTest& mayReplace) {
    const std::string stem =
        session.work.stack ? document::fileStem(session.work.stack->given().front()) : "untitled";
    session.dialogs.fileRequest = {
        FileRequest::Kind::Save, std::move(title), stem + suffix, std::move(hint),
        [&session, write, mayReplace](const std::string& path) {
            refuseInputs(session.work, path, mayReplace);
            if (!document::pathExists(path)) {
                write(path);
                return;
            }
            session.dialogs.prompts.push_front(
                {"Replace " + document::fileName(path) + "?",
                 path + " exists already.",
                 {{"Replace", [write, path] { write(path); }}, {"Cancel"}}});
        }};
}

} // namespace txs::viewer
