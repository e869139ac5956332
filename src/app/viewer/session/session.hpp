#pragma once

#include <deque>
#include <functional>

#include "document/autosave.hpp"
#include "document/settings.hpp"
#include "document/shader_files.hpp"
#include "document/tools.hpp"
#include "document/view.hpp"
#include "viewer/background/evaluator.hpp"
#include "viewer/background/tasks.hpp"
#include "viewer/session/notices.hpp"
#include "viewer/session/stack.hpp"
#include "viewer/viewer.hpp"

namespace txs::viewer {

class Measurement;

/// A question in a dialog. Enter takes the first choice, and Esc the last.
struct Prompt {
    struct Choice {
        std::string label{};
        std::function<void()> action{};
        /// A further GLFW key that takes it.
        int key = 0;
    };
    std::string title{};
    std::string text{};
    std::vector<Choice> choices{};
};

struct FileRequest {
    enum class Kind : std::uint8_t { Open, OpenFolder, Save };
    Kind kind = Kind::Open;
    std::string title{};
    /// For Save: the name to offer, whose extension is added to a name that has none.
    std::string name{};
    std::string hint{};
    std::function<void(const std::string&)> chosen{};
};

/// The file that Ctrl+S writes, and what it holds.
struct ProjectState {
    std::string path{};
    document::Document saved{};
    /// The work differs from the file in a way that the document does not show.
    bool amended = false;
    /// While no image is open: the one that the project names.
    std::string missingImage{};
    /// The size that the regions were drawn on, where no open image settles it.
    std::optional<Size> imageSize{};
};

/// Regions that came from per-image files, and follow the frame until they are edited.
struct FollowedRegions {
    std::shared_ptr<io::RegionSource> source{};
    std::shared_ptr<const io::RegionSet> set{};
    std::vector<document::Item> items{};
};

struct Recovery {
    std::shared_ptr<document::Autosave> own{};
    std::weak_ptr<Task> writing{};
    std::uint64_t writtenRevision = 0;
    double nextWrite = 0;
    /// Left by a crash, and on offer.
    std::shared_ptr<document::Autosave> orphan{};
    document::UnsavedWork offered{};
};

enum class Layout : std::uint8_t { Single, BeforeAfter, Wipe, Difference };

/// All of one window's state. The functions in this folder act on it, and panels draw it.
struct Session {
    Session(const ViewerOptions& given, document::Settings remembered, GLFWwindow* handle);

    ViewerOptions options;
    GLFWwindow* window;
    std::string renderer;
    document::Settings settings;
    Notices notices;

    document::Editor editor;
    document::Tools tools{editor};
    document::ShaderFiles shaders;
    double nextShaderCheck = 0;
    ProjectState project;
    FollowedRegions followed;
    Recovery recovery;

    /// Null until an image is open.
    std::shared_ptr<Stack> stack;
    std::weak_ptr<Task> opening;

    document::View view;
    document::Display display;
    /// The window has yet to be set from the frame's histogram.
    bool contrastPending = false;
    /// What it was then set to. Any other window is the user's own.
    document::Interval openingWindow;
    Layout layout = Layout::Single;
    /// Where the divider is, as a share of the canvas.
    double split = 0.5;
    bool showDisagreement = false;
    bool histogramOfSelection = false;
    /// Side B. It is compared while the layout is Wipe or Difference.
    Rival rival;

    Evaluator evaluator;
    Request request;
    std::uint64_t requestSerial = 0;
    double requestTime = 0;
    /// Never null.
    std::shared_ptr<const Results> results = std::make_shared<Results>();

    std::shared_ptr<Measurement> measurement;
    std::weak_ptr<Task> measuring;
    bool measured = false;
    bool showPlot = false;
    std::optional<document::Profile> profile;
    std::weak_ptr<Task> profiling;

    std::deque<Prompt> prompts;
    std::optional<FileRequest> fileRequest;
    /// What a command asks of the panels, for their next frame.
    enum class Ask : std::uint8_t { Nothing, Shortcuts, AddFilter, Rename } ask = Ask::Nothing;
    std::string typedFilter;
    /// What the panels ask for. It runs after their frame, so nothing changes under them.
    std::vector<std::function<void()>> deferred;
    bool quitting = false;

    /// Last, so that its threads end before anything that they use.
    Tasks tasks;

    [[nodiscard]] const document::Document& document() const { return editor.document(); }
    [[nodiscard]] const Frame* frame() const { return stack ? stack->frame().get() : nullptr; }
    [[nodiscard]] bool comparing() const {
        return layout == Layout::Wipe || layout == Layout::Difference;
    }
    /// Whether the results answer all that is asked now.
    [[nodiscard]] bool settled() const;
    /// Whether they have kept the user waiting long enough to say so.
    [[nodiscard]] bool slow() const { return !settled() && nowSeconds() > requestTime + 0.4; }

    /// Runs a user's action, whose failure becomes a notice.
    void attempt(const std::function<void()>& action);
};

/// Takes in what other threads have finished, and asks for what has changed.
/// True if the window needs drawing again.
bool update(Session& session);

/// When `update` next has something to do of its own accord. May be infinite.
double nextUpdateTime(const Session& session);

/// Sets the display's window from the histogram.
void autoContrast(Session& session);

} // namespace txs::viewer
