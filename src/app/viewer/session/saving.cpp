#include "viewer/session/saving.hpp"

#include "core/error.hpp"
#include "document/paths.hpp"
#include "io/file_ledger.hpp"
#include "io/regions/project_file.hpp"
#include "viewer/session/opening.hpp"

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

/// A project that was read may be replaced, but only by a project.
void refuseInputs(const Work& work, const std::string& path, bool byProject) {
    const io::FileStatus file = io::fileStatus(path);
    if (file.kind != io::FileKind::File) {
        return;
    }
    bool input =
        io::wasRead(file) && !(byProject && (path == work.project.path || holdsProject(path)));
    const std::string name = document::fileName(path);
    const engine::InputList* inputs = work.stack ? work.stack->inputs().get() : nullptr;
    for (std::size_t i = 0; inputs && i < inputs->size() && !input; ++i) {
        input = inputs->name(i) == name && document::isSameFile(path, inputs->path(i));
    }
    if (input) {
        throw FileError(path, "that is an input or a file that the viewer has read, which is never "
                              "written over; give another name");
    }
}

void writeTo(Session& session, const std::string& path, const std::function<void()>& then) {
    refuseInputs(session.work, path, true);
    io::writeProject(path, session.work.toProject());
    session.work.project.path = path;
    session.work.project.saved = session.work.document();
    session.work.project.amended = false;
    session.work.followed = {};
    session.settings.addRecent(path);
    session.notices.post(Severity::Done, "Saved " + path);
    if (then) {
        then();
    }
}

} // namespace

void save(Session& session, bool rename, const std::function<void()>& then) {
    if (!rename && !session.work.project.path.empty()) {
        writeTo(session, session.work.project.path, then);
        return;
    }
    askToWrite(
        session, "Save the project", ".project.json",
        "It holds the image's path, the filters and the regions.",
        [&session, then](const std::string& path) { writeTo(session, path, then); }, true);
}

void afterSettlingWork(Session& session, const std::function<void()>& then) {
    if (!session.work.unsaved()) {
        then();
        return;
    }
    session.dialogs.prompts.push_front(
        {"Save your work?",
         "The regions or filters have changed since they were last saved.",
         {{"Save", [&session, then] { save(session, false, then); }},
          {"Discard", then, GLFW_KEY_D},
          {"Cancel"}}});
}

void closeWork(Session& session) {
    afterSettlingWork(session, [&session] {
        cancel(session.work.opening);
        setStack(session, nullptr);
        session.work.editor.reset({}, {});
        session.work.project = {};
        session.work.followed = {};
    });
}

void askToWrite(Session& session, std::string title, const std::string& suffix, std::string hint,
                const std::function<void(const std::string&)>& write, bool project) {
    const std::string stem =
        session.work.stack ? document::fileStem(session.work.stack->given().front()) : "untitled";
    session.dialogs.fileRequest = {
        FileRequest::Kind::Save, std::move(title), stem + suffix, std::move(hint),
        [&session, write, project](const std::string& path) {
            refuseInputs(session.work, path, project);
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
