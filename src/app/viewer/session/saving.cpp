#include "viewer/session/saving.hpp"

#include "core/error.hpp"
#include "document/paths.hpp"
#include "io/regions/project_file.hpp"
#include "viewer/session/opening.hpp"

namespace txs::viewer {
namespace {

void refuseInputs(const Session& session, const std::string& path) {
    if (!session.stack || !document::pathExists(path)) {
        return;
    }
    const engine::InputList& inputs = *session.stack->inputs();
    const std::string name = document::fileName(path);
    bool input = document::isSameFile(path, session.frame()->path);
    for (std::size_t i = 0; i < inputs.size() && !input; ++i) {
        input = inputs.name(i) == name && document::isSameFile(path, inputs.path(i));
    }
    if (input) {
        throw FileError(path,
                        "that is an open input, which is never written over; give another name");
    }
}

void writeTo(Session& session, const std::string& path, const std::function<void()>& then) {
    refuseInputs(session, path);
    io::writeProject(path, currentProject(session));
    session.project.path = path;
    session.project.saved = session.document();
    session.project.amended = false;
    session.followed = {};
    session.settings.addRecent(path);
    session.notices.post(Severity::Done, "Saved " + path);
    if (then) {
        then();
    }
}

} // namespace

bool hasUnsavedWork(const Session& session) {
    return session.project.amended || session.document() != session.project.saved;
}

Project currentProject(const Session& session) {
    Project project{session.project.missingImage, session.project.imageSize,
                    session.document().recipe, session.document().regions()};
    for (FilterStep& step : project.recipe.chain) {
        // Without the values of uniforms that have since been removed, which `run` would refuse.
        step.values = session.shaders.resolve(step).values;
    }
    if (const Frame* frame = session.frame()) {
        const std::vector<std::string>& given = session.stack->given();
        project.image = given.size() == 1 ? given.front() : frame->path;
        project.imageSize = frame->image.format().size();
    }
    return project;
}

void save(Session& session, bool rename, const std::function<void()>& then) {
    if (!rename && !session.project.path.empty()) {
        writeTo(session, session.project.path, then);
        return;
    }
    askToWrite(session, "Save the project", ".project.json",
               "It holds the image's path, the filters and the regions.",
               [&session, then](const std::string& path) { writeTo(session, path, then); });
}

void afterSettlingWork(Session& session, const std::function<void()>& then) {
    if (!hasUnsavedWork(session)) {
        then();
        return;
    }
    session.prompts.push_front({"Save your work?",
                                "The regions or filters have changed since they were last saved.",
                                {{"Save", [&session, then] { save(session, false, then); }},
                                 {"Discard", then, GLFW_KEY_D},
                                 {"Cancel"}}});
}

void closeWork(Session& session) {
    afterSettlingWork(session, [&session] {
        cancel(session.opening);
        setStack(session, nullptr);
        session.editor.reset({}, {});
        session.project = {};
        session.followed = {};
    });
}

void askToWrite(Session& session, std::string title, const std::string& suffix, std::string hint,
                const std::function<void(const std::string&)>& write) {
    const std::string stem =
        session.stack ? document::fileStem(session.stack->given().front()) : "untitled";
    session.fileRequest = {FileRequest::Kind::Save, std::move(title), stem + suffix,
                           std::move(hint), [&session, write](const std::string& path) {
                               refuseInputs(session, path);
                               if (!document::pathExists(path)) {
                                   write(path);
                                   return;
                               }
                               session.prompts.push_front(
                                   {"Replace " + document::fileName(path) + "?",
                                    path + " exists already.",
                                    {{"Replace", [write, path] { write(path); }}, {"Cancel"}}});
                           }};
}

} // namespace txs::viewer
