#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/project.hpp"

namespace txs::document {

struct UnsavedWork {
    Project project{};
    /// Where it would have been saved. May be empty.
    std::string projectPath{};
    /// Of that file, when it was last read or written.
    std::uint64_t projectStamp = 0;
    /// The unsaved text of each io::LabelSet that the regions are to be written back to.
    std::vector<std::string> labels{};
    std::size_t changedImages = 0;
};

/// One window's copy of its unsaved work, in a folder that only its owner can read. The folder is
/// locked while the process lives, so one that is not locked was left by a crash. The lock is
/// POSIX's.
class Autosave {
public:
    /// Makes a new folder under `root`. Throws FileError.
    static std::unique_ptr<Autosave> create(const std::string& root);
    /// Takes over the latest folder whose owner has died. Null if there is none.
    static std::unique_ptr<Autosave> adoptOrphan(const std::string& root);

    /// Unlocks the folder, and keeps what is in it.
    ~Autosave();
    Autosave(const Autosave&) = delete;
    Autosave& operator=(const Autosave&) = delete;

    // Both throw FileError.
    void write(const UnsavedWork& work) const;
    [[nodiscard]] UnsavedWork read() const;

    /// Removes the folder.
    void discard() const;

private:
    explicit Autosave(std::string folder);
    [[nodiscard]] bool lock() const;

    std::string folder_;
    int descriptor_;
};

} // namespace txs::document
